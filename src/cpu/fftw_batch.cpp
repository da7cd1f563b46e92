#include "cpu/fftw_batch.h"

#include <fftw3.h>

#include "support/error.h"

namespace fftbench {
namespace {

// FFTW's limit is approximate, and far exceeded for long lines. A case has up to six plans.
constexpr double brief_limit_s = 0.4;
constexpr Index longest_briefly_measured = 1 << 15;

template <class Real>
struct Fftw;

template <>
struct Fftw<float> {
  using Plan = fftwf_plan;
  using Complex = fftwf_complex;
  static constexpr auto set_time_limit = fftwf_set_timelimit;
  static constexpr auto plan_complex = fftwf_plan_guru64_dft;
  static constexpr auto plan_from_real = fftwf_plan_guru64_dft_r2c;
  static constexpr auto plan_to_real = fftwf_plan_guru64_dft_c2r;
  static constexpr auto run_complex = fftwf_execute_dft;
  static constexpr auto run_from_real = fftwf_execute_dft_r2c;
  static constexpr auto run_to_real = fftwf_execute_dft_c2r;
};

template <>
struct Fftw<double> {
  using Plan = fftw_plan;
  using Complex = fftw_complex;
  static constexpr auto set_time_limit = fftw_set_timelimit;
  static constexpr auto plan_complex = fftw_plan_guru64_dft;
  static constexpr auto plan_from_real = fftw_plan_guru64_dft_r2c;
  static constexpr auto plan_to_real = fftw_plan_guru64_dft_c2r;
  static constexpr auto run_complex = fftw_execute_dft;
  static constexpr auto run_from_real = fftw_execute_dft_r2c;
  static constexpr auto run_to_real = fftw_execute_dft_c2r;
};

template <class Real>
void* make(const BatchShape& shape, Planning planning, std::byte* field, std::byte* bins) {
  using Api = Fftw<Real>;
  const BatchLayout& in = shape.inverse ? shape.bins : shape.field;
  const BatchLayout& out = shape.inverse ? shape.field : shape.bins;
  const fftw_iodim64 line{shape.length, in.element_stride, out.element_stride};
  const fftw_iodim64 batch{shape.lines, in.line_stride, out.line_stride};
  const bool measures = planning == Planning::measure ||
                        (planning == Planning::brief && shape.length <= longest_briefly_measured);
  const unsigned flags = (measures ? FFTW_MEASURE : FFTW_ESTIMATE) | FFTW_DESTROY_INPUT;
  auto* complex = reinterpret_cast<typename Api::Complex*>(bins);
  auto* real = reinterpret_cast<Real*>(field);

  Api::set_time_limit(planning == Planning::brief ? brief_limit_s : FFTW_NO_TIMELIMIT);
  void* plan = nullptr;
  if (!shape.real) {
    plan = Api::plan_complex(1, &line, 1, &batch, complex, complex,
                             shape.inverse ? FFTW_BACKWARD : FFTW_FORWARD, flags);
  } else if (shape.inverse) {
    plan = Api::plan_to_real(1, &line, 1, &batch, complex, real, flags);
  } else {
    plan = Api::plan_from_real(1, &line, 1, &batch, real, complex, flags);
  }
  Api::set_time_limit(FFTW_NO_TIMELIMIT);
  return plan;
}

template <class Real>
void execute(const BatchShape& shape, void* handle, std::byte* field, std::byte* bins) {
  using Api = Fftw<Real>;
  auto* plan = static_cast<typename Api::Plan>(handle);
  auto* complex = reinterpret_cast<typename Api::Complex*>(bins);
  if (!shape.real) return Api::run_complex(plan, complex, complex);
  if (shape.inverse) return Api::run_to_real(plan, complex, reinterpret_cast<Real*>(field));
  Api::run_from_real(plan, reinterpret_cast<Real*>(field), complex);
}

}  // namespace

FftwBatch::FftwBatch(const BatchShape& shape, Planning planning, std::byte* field, std::byte* bins)
    : shape_(shape),
      plan_((shape.precision == Scalar::float32 ? make<float> : make<double>)(shape, planning, field, bins)) {
  if (plan_ == nullptr) {
    throw MachineError("FFTW has no plan for length " + std::to_string(shape.length) +
                       R"(; try engine "native")");
  }
}

FftwBatch::~FftwBatch() {
  if (shape_.precision == Scalar::float32) {
    fftwf_destroy_plan(static_cast<fftwf_plan>(plan_));
  } else {
    fftw_destroy_plan(static_cast<fftw_plan>(plan_));
  }
}

void FftwBatch::run(std::byte* field, std::byte* bins) const {
  (shape_.precision == Scalar::float32 ? execute<float> : execute<double>)(shape_, plan_, field, bins);
}

void forget_fftw_wisdom() {
  fftwf_forget_wisdom();
  fftw_forget_wisdom();
}

}  // namespace fftbench
