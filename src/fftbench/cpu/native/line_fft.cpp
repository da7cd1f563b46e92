#include "cpu/native/line_fft.h"

#include "cpu/instruction_set.h"
#include "cpu/native/radices.h"
#include "cpu/native/wide_spectrum.h"

namespace fftbench {
namespace {

std::vector<simd::Slot> read_backward(std::vector<simd::Slot> table) {
  std::reverse(table.begin() + 1, table.end());
  return table;
}

}  // namespace

LineFft::LineFft(Index length, Scalar precision, Kind kind)
    : kernels_(simd_kernels(precision)), precision_(precision), length_(length) {
  for (Index i = 0; i < length; i++)
    dense_slots_.push_back(static_cast<simd::Slot>(i * 2 * kernels_.vector_bytes));
  const bool strided = kind == Kind::strided || kind == Kind::reversed;
  std::vector<int> radices = (strided ? choose_strided_radices : choose_radices)(length, kernels_.registers);
  if (kind == Kind::reversed) std::ranges::reverse(radices);
  if (radices.empty()) {
    plan_bluestein();
  } else {
    plan_stages(radices);
    plan_edges();
  }
  output_slots_[1] = read_backward(output_slots_[0]);
  if (kind == Kind::halved) plan_pairs();
  for (simd::Stage& stage : stages_) {
    if (stage.offsets == nullptr) stage.offsets = input_slots();
  }
}

void LineFft::plan_stages(const std::vector<int>& radices) {
  const Index element_bytes = Index{2} * kernels_.vector_bytes;
  stages_.resize(radices.size());
  input_slots_ = output_slots_[0] = {0};
  const std::vector<Root> all_roots = unit_roots(length_);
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
        output[m * radix + digit] = static_cast<simd::Slot>(digit * stages_[s].stride + output_slots_[0][m]);
        if (digit > 0 && inner > 1) twiddles.push_back(all_roots[length_ / (inner * radix) * m * digit]);
      }
    }
    if (inner > 1) stages_[s].twiddles = keep(twiddles);
    if (radix > simd::largest_unrolled_radix) {
      std::vector<Root> roots(radix);
      for (int k = 0; k < radix; k++) roots[k] = unit_root(k, radix);
      stages_[s].roots = keep(roots);
    }
    input_slots_ = std::move(input);
    output_slots_[0] = std::move(output);
    stride = stride * radix | 1;
  }
  line_bytes_ = stride * element_bytes;

  // One call does the last stage of all the blocks that the one before it leaves.
  if (stages_.size() == 1) return;
  const simd::Stage& before = stages_[stages_.size() - 2];
  for (int block = 0; block < before.radix; block++)
    last_offsets_.push_back(static_cast<simd::Slot>(block * before.stride));
  stages_.back().offsets = last_offsets_.data();
  stages_.back().count = before.radix;
}

void LineFft::plan_edges() {
  if (stages_.size() < 2) return;
  const simd::Stage& first = stages_.front();
  for (Index i = 0; i < length_ && first.radix <= simd::largest_unrolled_radix; i++) {
    entry_places_.push_back(static_cast<simd::Slot>(i % first.count * first.radix + i / first.count));
  }

  // Butterflies go in the order of their first bins, so that each of their rows follows the one before.
  exit_ = stages_.back();
  if (exit_.radix > simd::largest_unrolled_radix) return;
  exit_.count = length_ / exit_.radix;
  exit_offsets_.assign(output_slots_[0].begin(), output_slots_[0].begin() + exit_.count);
  exit_.offsets = exit_offsets_.data();
  for (Index k = 0; k < length_; k++) {
    exit_places_[0].push_back(static_cast<simd::Slot>(k % exit_.count * exit_.radix + k / exit_.count));
  }
  exit_places_[1] = read_backward(exit_places_[0]);
}

// With c(j) = exp(-i pi j^2 / n), the transform is c times the convolution of c x with conj(c).
void LineFft::plan_bluestein() {
  input_slots_ = output_slots_[0] = dense_slots_;
  line_bytes_ = (length_ | 1) * 2 * kernels_.vector_bytes;
  const Index padded_length = bluestein_length(length_, kernels_.registers);
  padded_ = std::make_unique<LineFft>(padded_length, precision_);

  std::vector<Root> chirp(length_);
  std::vector<Root> filter(padded_length);
  for (Index j = 0; j < length_; j++) {
    // Sines are slow, and c(n - j) = (-1)^n c(j).
    chirp[j] = 2 * j <= length_ ? unit_root(j * j, 2 * length_)
                                : chirp[length_ - j] * (length_ % 2 == 0 ? 1.0L : -1.0L);
    filter[j] = filter[(padded_length - j) % padded_length] =
        std::conj(chirp[j]) / static_cast<long double>(padded_length);
  }
  chirp_ = keep(chirp);
  chirp_spectrum_ = keep(wide_spectrum(filter));
}

// The last bin gets a slot after the line. Bins k and length - k share the twiddle -i exp(-pi i k / length).
void LineFft::plan_pairs() {
  const Index element_bytes = Index{2} * kernels_.vector_bytes;
  dense_slots_.push_back(static_cast<simd::Slot>(length_ * element_bytes));
  input_slots_.push_back(static_cast<simd::Slot>(line_bytes_));
  output_slots_[0].push_back(static_cast<simd::Slot>(line_bytes_));
  line_bytes_ += element_bytes;
  for (Index i = 0; i < 2 * length_; i++) {
    const auto part = static_cast<simd::Slot>(i % 2 * kernels_.vector_bytes);
    value_slots_[0].push_back(input_slots_[i / 2] + part);
    value_slots_[1].push_back(output_slots_[1][i / 2] + part);
  }
  std::vector<Root> twiddles;
  for (Index k = 0; 2 * k <= length_; k++) twiddles.push_back(Root{0, -0.5} * unit_root(k, 2 * length_));
  pair_twiddles_[0] = keep(twiddles);
  for (Root& twiddle : twiddles) twiddle = 2.0L * std::conj(twiddle);
  pair_twiddles_[1] = keep(twiddles);
}

const std::byte* LineFft::keep(const std::vector<Root>& values) {
  append_rounded(tables_.emplace_back(), values, precision_);
  return tables_.back().data();
}

Index LineFft::table_bytes() const {
  auto bytes = static_cast<Index>((halved() ? 11 : 7) * length_ * sizeof(simd::Slot));
  for (const auto& table : tables_) bytes += static_cast<Index>(table.size());
  return bytes + (padded_ ? padded_->table_bytes() : 0);
}

void LineFft::pad(std::byte* line, Index first) const {
  const Index count = (halved() ? 2 * length_ : length_) - first;
  if (count <= 0) return;
  kernels_.clear({line, field_input_slots() + first}, count);
  if (!halved()) kernels_.clear({line + kernels_.vector_bytes, input_slots() + first}, count);
}

// Depth first, so that all but the first stages of a long line run in the L1 cache.
void LineFft::run_stages(std::size_t stage, const std::byte* from, std::byte* to, Skip skip,
                         simd::Prefetch& ahead) const {
  const simd::Stage& now = stages_[stage];
  if (stage > 0 || !skip.entry) kernels_.stage(now, from, to, ahead);
  if (stage + 2 < stages_.size()) {
    for (int block = 0; block < now.radix; block++) {
      std::byte* part = to + block * now.stride;
      run_stages(stage + 1, part, part, skip, ahead);
    }
  } else if (stage + 2 == stages_.size() && !skip.exit) {
    kernels_.stage(stages_.back(), to, to, ahead);
  }
}

void LineFft::run(std::byte* from, std::byte* to, Skip skip, std::byte* work, simd::Prefetch& ahead) const {
  if (!padded_) return run_stages(0, from, to, skip, ahead);

  const Index factor_bytes = 2 * bytes_of(precision_);
  std::byte* const second = work + padded_->line_bytes();
  const simd::Slot* const in = padded_->input_slots();
  kernels_.multiply_all({from, dense_slots()}, {work, in}, length_, chirp_, factor_bytes, false);
  padded_->pad(work, length_);
  padded_->run(work, work, {}, nullptr, ahead);
  kernels_.multiply_all({work, padded_->output_slots(false)}, {second, in}, padded_->length(),
                        chirp_spectrum_, factor_bytes, false);
  padded_->run(second, second, {}, nullptr, ahead);
  kernels_.multiply_all({second, padded_->output_slots(true)}, {to, dense_slots()}, length_, chirp_,
                        factor_bytes, false);
}

}  // namespace fftbench
