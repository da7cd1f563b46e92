// One pass of the native engine on one vector of lines, with its way in from memory and out again.
//
// A real pass transforms two vectors of lines at once, as the real and imaginary parts of one, and its bins
// are two half spectra. That serves odd and even lengths alike, and needs no twiddles of its own.
#pragma once

#include <array>
#include <utility>

#include "cpu/convert.h"
#include "cpu/line_fft.h"
#include "cpu/lines.h"

namespace fftbench {

// Hands out scratch memory, as offsets.
struct ScratchLayout {
  Index bytes = 0;

  Index take(Index size) { return std::exchange(bytes, bytes + round_up(size, 256)); }
};

// What the bins of one vector of lines are multiplied by, in a convolve or poisson step.
struct Multiplier {
  std::byte* line = nullptr;           // A dense line of factors,
  const std::byte* scalars = nullptr;  // or one factor per bin for all the lanes,
  Index stride = 0;
  std::array<double, simd::most_lanes> wave_numbers{};  // or each lane's squared wave number across the line.
};

struct NativePass {
  NativePass(const LineFft& fft, const Pass& pass, Action action, Scalar precision);

  const simd::Kernels& kernels;
  const LineFft& fft;
  Pass pass;
  Action action;

  int halves() const { return pass.real ? 2 : 1; }
  Index lines_at_once() const { return Index{kernels.lanes} * halves(); }
  bool reads_bins() const { return pass.real && action == Action::inverse; }
  bool writes_bins() const { return pass.real && action == Action::forward; }
  Index half_bytes() const { return (pass.bins() | 1) * 2 * kernels.vector_bytes; }
  Index bins_bytes() const { return std::max(halves() * half_bytes(), fft.line_bytes()); }

  // What loads must multiply by: splitting a pair of real lines doubles their bins.
  double load_scale() const { return pass.real && action != Action::inverse ? 0.5 : 1; }

  simd::Line parts(std::byte* line) const { return {line, line + kernels.vector_bytes}; }

  // The input is in `bins` if reads_bins(), else in the input slots of `line`, up to index `given`. The
  // output is in `bins` if writes_bins(), else in the output slots of `line`.
  void run(std::byte* line, std::byte* bins, Index given, const Multiplier* multipliers, std::byte* work,
           simd::Prefetch& ahead) const;

 private:
  void multiply(simd::Slotted from, simd::Slotted to, const Multiplier& multiplier) const;
};

// Loads and stores a step's rows. Data in a wire format, and stores that bypass the caches, go through a
// small staging area.
class RowPort {
 public:
  // `row_bytes` bounds a row in the working precision; the staging area holds `rows` of them.
  RowPort(const Lines& lines, Index row_bytes, Index rows, ScratchLayout& layout);

  void gather(const simd::Rows& rows, simd::Panel panel, double scale, std::byte* scratch) const;
  void scatter(simd::Panel panel, const simd::Rows& rows, std::byte* scratch) const;
  void to_lanes(simd::LaneRows rows, simd::Slotted line, double scale, std::byte* scratch) const;
  void from_lanes(simd::Slotted line, const simd::LaneRows& rows, std::byte* scratch) const;
  void finish() const { store_.finish(); }

 private:
  const simd::Kernels& kernels_;
  Converter load_;
  Converter store_;
  Element source_;
  Element target_;
  Index scalar_bytes_;
  Index pitch_;
  Index staging_bytes_;
  Index staging_;
};

// The rows of a block along `dim`, `width` elements each, from the line that begins at `start`.
simd::Rows rows_of(const HostBlock& block, int dim, Coord start, Index width);

inline simd::Prefetch prefetch_of(const simd::Rows& rows, Scalar scalar) {
  const Index row_bytes = rows.scalars * bytes_of(scalar);
  if (row_bytes == rows.pitch) return {rows.first, 0, row_bytes * rows.count, 1};
  return {rows.first, rows.pitch, row_bytes, rows.count};
}

}  // namespace fftbench
