#include "cpu/line_fft.h"

#include <fftw3.h>

#include <cstring>
#include <numbers>

#include "cpu/instruction_set.h"
#include "cpu/radices.h"

namespace fftbench {
namespace {

std::complex<long double> unit_root(Index k, Index n) {
  return std::polar(1.0L, -2 * std::numbers::pi_v<long double> * static_cast<long double>(k % n) / n);
}

simd::Line advanced(simd::Line line, Index bytes) { return {line.re + bytes, line.im + bytes}; }

template <class Real>
std::vector<std::byte> rounded(const std::vector<std::complex<long double>>& values) {
  const std::vector<std::complex<Real>> narrow(values.begin(), values.end());
  const auto* bytes = reinterpret_cast<const std::byte*>(narrow.data());
  return {bytes, bytes + narrow.size() * sizeof(narrow[0])};
}

}  // namespace

LineFft::LineFft(Index length, Scalar precision)
    : kernels_(simd_kernels(precision)), precision_(precision), length_(length) {
  for (Index i = 0; i < length; i++)
    dense_slots_.push_back(static_cast<simd::Slot>(i * 2 * kernels_.vector_bytes));
  const std::vector<int> radices = choose_radices(length, kernels_.registers);
  if (radices.empty()) {
    plan_bluestein();
  } else {
    plan_stages(radices);
  }
}

void LineFft::plan_stages(const std::vector<int>& radices) {
  const Index element_bytes = Index{2} * kernels_.vector_bytes;
  stages_.resize(radices.size());
  input_slots_ = output_slots_ = {0};
  Index stride = 1;
  for (std::size_t s = radices.size(); s-- > 0;) {
    const int radix = radices[s];
    const auto inner = static_cast<Index>(input_slots_.size());
    stages_[s] = {radix, stride * element_bytes, inner};

    std::vector<Root> twiddles;
    std::vector<simd::Slot> input(inner * radix);
    std::vector<simd::Slot> output(inner * radix);
    for (Index m = 0; m < inner; m++) {
      for (int digit = 0; digit < radix; digit++) {
        input[digit * inner + m] = static_cast<simd::Slot>(digit * stages_[s].stride + input_slots_[m]);
        output[m * radix + digit] = static_cast<simd::Slot>(digit * stages_[s].stride + output_slots_[m]);
        if (digit > 0 && inner > 1) twiddles.push_back(unit_root(m * digit, inner * radix));
      }
    }
    if (inner > 1) stages_[s].twiddles = keep(twiddles);
    if (radix > simd::largest_unrolled_radix) {
      std::vector<Root> roots(radix);
      for (int k = 0; k < radix; k++) roots[k] = unit_root(k, radix);
      stages_[s].roots = keep(roots);
    }
    input_slots_ = std::move(input);
    output_slots_ = std::move(output);
    stride = stride * radix | 1;
  }
  line_bytes_ = stride * element_bytes;
  for (simd::Stage& stage : stages_) stage.offsets = input_slots();

  // One call does the last stage of all the blocks that the one before it leaves.
  if (stages_.size() == 1) return;
  const simd::Stage& before = stages_[stages_.size() - 2];
  for (int block = 0; block < before.radix; block++)
    last_offsets_.push_back(static_cast<simd::Slot>(block * before.stride));
  stages_.back().offsets = last_offsets_.data();
  stages_.back().count = before.radix;
}

// With c(j) = exp(-i pi j^2 / n), the transform is c times the convolution of c x with conj(c).
void LineFft::plan_bluestein() {
  input_slots_ = output_slots_ = dense_slots_;
  line_bytes_ = (length_ | 1) * 2 * kernels_.vector_bytes;
  const Index padded_length = bluestein_length(length_, kernels_.registers);
  padded_ = std::make_unique<LineFft>(padded_length, precision_);

  std::vector<Root> chirp(length_);
  std::vector<Root> filter(padded_length);
  for (Index j = 0; j < length_; j++) {
    chirp[j] = unit_root(j * j, 2 * length_);
    filter[j] = filter[(padded_length - j) % padded_length] =
        std::conj(chirp[j]) / static_cast<long double>(padded_length);
  }
  // In higher precision, so that the table adds no error but its rounding.
  auto* data = reinterpret_cast<fftwl_complex*>(filter.data());
  fftwl_plan plan =
      fftwl_plan_dft_1d(static_cast<int>(padded_length), data, data, FFTW_FORWARD, FFTW_ESTIMATE);
  fftwl_execute(plan);
  fftwl_destroy_plan(plan);
  chirp_ = keep(chirp);
  chirp_spectrum_ = keep(filter);
}

const std::byte* LineFft::keep(const std::vector<Root>& values) {
  tables_.push_back(precision_ == Scalar::float32 ? rounded<float>(values) : rounded<double>(values));
  return tables_.back().data();
}

Index LineFft::table_bytes() const {
  auto bytes = static_cast<Index>(3 * length_ * sizeof(simd::Slot));
  for (const auto& table : tables_) bytes += static_cast<Index>(table.size());
  return bytes + (padded_ ? padded_->table_bytes() : 0);
}

void LineFft::clear(std::byte* line, const simd::Slot* slots, Index first, Index end) const {
  for (Index i = first; i < end; i++) std::memset(line + slots[i], 0, Index{2} * kernels_.vector_bytes);
}

simd::Line LineFft::line_at(std::byte* bytes, bool inverse) const {
  std::byte* second = bytes + kernels_.vector_bytes;
  return inverse ? simd::Line{second, bytes} : simd::Line{bytes, second};
}

// Depth first, so that all but the first stages of a long line run in the L1 cache.
void LineFft::run_stages(std::size_t stage, simd::Line from, simd::Line to, simd::Prefetch& ahead) const {
  const simd::Stage& now = stages_[stage];
  kernels_.stage(now, from, to, ahead);
  if (stage + 1 == stages_.size()) return;
  if (stage + 2 == stages_.size()) return kernels_.stage(stages_.back(), to, to, ahead);
  for (int block = 0; block < now.radix; block++) {
    const simd::Line part = advanced(to, block * now.stride);
    run_stages(stage + 1, part, part, ahead);
  }
}

void LineFft::run(std::byte* from, std::byte* to, bool inverse, std::byte* work,
                  simd::Prefetch& ahead) const {
  if (!padded_) return run_stages(0, line_at(from, inverse), line_at(to, inverse), ahead);

  const Index factor_bytes = 2 * bytes_of(precision_);
  std::byte* const second = work + padded_->line_bytes();
  const simd::Slot* const in = padded_->input_slots();
  const simd::Slot* const out = padded_->output_slots();
  kernels_.multiply_all({line_at(from, inverse), dense_slots()}, {line_at(work, false), in}, length_, chirp_,
                        factor_bytes);
  padded_->pad(work, length_);
  padded_->run(work, work, false, nullptr, ahead);
  kernels_.multiply_all({line_at(work, false), out}, {line_at(second, false), in}, padded_->length(),
                        chirp_spectrum_, factor_bytes);
  padded_->run(second, second, true, nullptr, ahead);
  kernels_.multiply_all({line_at(second, false), out}, {line_at(to, inverse), dense_slots()}, length_, chirp_,
                        factor_bytes);
}

}  // namespace fftbench
