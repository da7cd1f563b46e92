#include "validate/fftw_line.h"

#include <fftw3.h>
#include <fmt/core.h>

#include "support/error.h"
#include "validate/shared_array.h"

namespace fftbench::validation {
namespace {

// FFTW's two interfaces differ only in their prefix.
struct DoubleApi {
  using Real = double;
  using Complex = fftw_complex;
  static constexpr auto plan_c2c = fftw_plan_guru64_dft;
  static constexpr auto plan_r2c = fftw_plan_guru64_dft_r2c;
  static constexpr auto plan_c2r = fftw_plan_guru64_dft_c2r;
  static constexpr auto c2c = fftw_execute_dft;
  static constexpr auto r2c = fftw_execute_dft_r2c;
  static constexpr auto c2r = fftw_execute_dft_c2r;
};

struct LongDoubleApi {
  using Real = long double;
  using Complex = fftwl_complex;
  static constexpr auto plan_c2c = fftwl_plan_guru64_dft;
  static constexpr auto plan_r2c = fftwl_plan_guru64_dft_r2c;
  static constexpr auto plan_c2r = fftwl_plan_guru64_dft_c2r;
  static constexpr auto c2c = fftwl_execute_dft;
  static constexpr auto r2c = fftwl_execute_dft_r2c;
  static constexpr auto c2r = fftwl_execute_dft_c2r;
};

template <class Api>
auto make_plan(const LineKind& kind) {
  using Real = typename Api::Real;
  using Complex = typename Api::Complex;
  constexpr unsigned flags = FFTW_ESTIMATE | FFTW_DESTROY_INPUT;
  const fftw_iodim64 line{kind.length, 1, 1};
  // Estimating touches neither array.
  const Storage<Real> from = allocate<Real>(2 * kind.length);
  const Storage<Real> to = allocate<Real>(2 * kind.length);
  auto* complex_from = reinterpret_cast<Complex*>(from.get());
  auto* complex_to = reinterpret_cast<Complex*>(to.get());
  if (!kind.real) {
    return Api::plan_c2c(1, &line, 0, nullptr, complex_from, complex_to, static_cast<int>(kind.sign), flags);
  }
  if (kind.sign == Sign::forward) return Api::plan_r2c(1, &line, 0, nullptr, from.get(), complex_to, flags);
  return Api::plan_c2r(1, &line, 0, nullptr, complex_from, to.get(), flags);
}

template <class Api, class Plan>
void run_plan(Plan plan, const LineKind& kind, void* from, void* to) {
  using Real = typename Api::Real;
  using Complex = typename Api::Complex;
  if (!kind.real) {
    Api::c2c(plan, static_cast<Complex*>(from), static_cast<Complex*>(to));
  } else if (kind.sign == Sign::forward) {
    Api::r2c(plan, static_cast<Real*>(from), static_cast<Complex*>(to));
  } else {
    Api::c2r(plan, static_cast<Complex*>(from), static_cast<Real*>(to));
  }
}

}  // namespace

FftwLine::FftwLine(const LineKind& kind) : kind_(kind) {
  if (kind.long_double) {
    long_plan_ = make_plan<LongDoubleApi>(kind);
  } else {
    double_plan_ = make_plan<DoubleApi>(kind);
  }
  if (double_plan_ == nullptr && long_plan_ == nullptr) {
    throw MachineError(fmt::format(
        "FFTW has no plan of length {} for the reference; link the real FFTW 3, or set validate to \"none\"",
        kind.length));
  }
}

FftwLine::~FftwLine() {
  if (double_plan_ != nullptr) fftw_destroy_plan(double_plan_);
  if (long_plan_ != nullptr) fftwl_destroy_plan(long_plan_);
}

void FftwLine::execute(void* from, void* to) const {
  if (kind_.long_double) {
    run_plan<LongDoubleApi>(long_plan_, kind_, from, to);
  } else {
    run_plan<DoubleApi>(double_plan_, kind_, from, to);
  }
}

}  // namespace fftbench::validation
