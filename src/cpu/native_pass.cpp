#include "cpu/native_pass.h"

#include "cpu/instruction_set.h"

namespace fftbench {

NativePass::NativePass(const LineFft& fft, const Pass& pass, Action action, Scalar precision)
    : kernels(simd_kernels(precision)), fft(fft), pass(pass), action(action) {}

void NativePass::multiply(simd::Slotted from, simd::Slotted to, const Multiplier& multiplier) const {
  if (action == Action::poisson) {
    kernels.divide_by_wave_numbers(from, to, pass.bins(), pass.length, multiplier.wave_numbers.data());
  } else if (multiplier.scalars != nullptr) {
    kernels.multiply_all(from, to, pass.bins(), multiplier.scalars, multiplier.stride);
  } else {
    kernels.multiply(from, to, pass.bins(), parts(multiplier.line));
  }
}

void NativePass::run(std::byte* line, std::byte* bins, Index given, const Multiplier* multipliers,
                     std::byte* work, simd::Prefetch& ahead) const {
  if (!reads_bins()) {
    fft.pad(line, given);
    fft.run(line, line, action == Action::inverse, work, ahead);
  }
  const bool multiplies = action == Action::convolve || action == Action::poisson;
  if (!pass.real) {
    if (!multiplies) return;
    multiply({parts(line), fft.output_slots()}, {parts(bins), fft.input_slots()}, multipliers[0]);
    return fft.run(bins, line, true, work, ahead);
  }

  const std::array halves{parts(bins), parts(bins + half_bytes())};
  if (!reads_bins()) kernels.split({parts(line), fft.output_slots()}, pass.length, halves[0], halves[1]);
  if (writes_bins()) return;
  for (int half = 0; multiplies && half < 2; half++) {
    multiply({halves[half], fft.dense_slots()}, {halves[half], fft.dense_slots()}, multipliers[half]);
  }
  kernels.merge(halves[0], halves[1], pass.length, {parts(line), fft.input_slots()});
  fft.run(line, line, true, work, ahead);
}

RowPort::RowPort(const Lines& lines, Index row_bytes, Index rows, ScratchLayout& layout)
    : kernels_(simd_kernels(lines.precision)),
      load_(lines.source.front().element.scalar, lines.precision, 1, false),
      store_(lines.precision, lines.target.front().element.scalar, 1, lines.streams),
      source_(lines.source.front().element),
      target_(lines.target.front().element),
      scalar_bytes_(bytes_of(lines.precision)),
      pitch_((ceil_div(row_bytes, 64) | 1) * 64),
      staging_bytes_(std::max<Index>(pitch_, 12 << 10)),
      staging_(layout.take(
          load_.is_plain_copy() && store_.is_plain_copy() ? 0 : std::max(staging_bytes_, rows * pitch_))) {}

void RowPort::gather(const simd::Rows& rows, simd::Panel panel, double scale, std::byte* scratch) const {
  if (load_.is_plain_copy()) return kernels_.gather(rows, panel, source_.complex, scale);
  simd::Rows staged{scratch + staging_, rows.scalars * scalar_bytes_, 0, rows.scalars};
  for (Index done = 0; done < rows.count; done += staged.count, panel.slots += staged.count) {
    staged.count = std::min(staging_bytes_ / staged.pitch, rows.count - done);
    for (Index i = 0; i < staged.count; i++)
      load_(staged.first + i * staged.pitch, rows.first + (done + i) * rows.pitch, rows.scalars);
    kernels_.gather(staged, panel, source_.complex, scale);
  }
}

void RowPort::scatter(simd::Panel panel, const simd::Rows& rows, std::byte* scratch) const {
  if (store_.is_plain_copy()) return kernels_.scatter(panel, rows, target_.complex);
  const bool contiguous = rows.pitch == rows.scalars * bytes_of(target_.scalar);
  simd::Rows staged{scratch + staging_, rows.scalars * scalar_bytes_, 0, rows.scalars};
  for (Index done = 0; done < rows.count; done += staged.count, panel.slots += staged.count) {
    staged.count = std::min(staging_bytes_ / staged.pitch, rows.count - done);
    kernels_.scatter(panel, staged, target_.complex);
    const Index together = contiguous ? staged.count : 1;
    for (Index i = 0; i < staged.count; i += together) {
      store_(rows.first + (done + i) * rows.pitch, staged.first + i * staged.pitch, together * rows.scalars);
    }
  }
}

void RowPort::to_lanes(simd::LaneRows rows, simd::Slotted line, double scale, std::byte* scratch) const {
  std::array<std::byte*, simd::most_lanes> staged{};
  if (!load_.is_plain_copy()) {
    for (int lane = 0; lane < rows.count; lane++) {
      staged[lane] = scratch + staging_ + lane * pitch_;
      load_(staged[lane], rows.rows[lane], rows.scalars);
    }
    rows.rows = staged.data();
  }
  kernels_.to_lanes(rows, line, source_.complex, scale);
}

void RowPort::from_lanes(simd::Slotted line, const simd::LaneRows& rows, std::byte* scratch) const {
  if (store_.is_plain_copy()) return kernels_.from_lanes(line, rows, target_.complex);
  std::array<std::byte*, simd::most_lanes> staged{};
  for (int lane = 0; lane < rows.count; lane++) staged[lane] = scratch + staging_ + lane * pitch_;
  kernels_.from_lanes(line, {staged.data(), rows.count, rows.step, rows.scalars}, target_.complex);
  for (int lane = 0; lane < rows.count; lane++) store_(rows.rows[lane], staged[lane], rows.scalars);
}

simd::Rows rows_of(const HostBlock& block, int dim, Coord start, Index width) {
  start[dim] = block.box.lo[dim];
  return {block.at(start), block.strides[dim] * block.element.bytes(), block.box.extent(dim),
          width * block.element.components()};
}

}  // namespace fftbench
