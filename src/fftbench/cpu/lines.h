// A transform step with addresses, seen as a set of lines along one dimension.
#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "cpu/thread_pool.h"
#include "exec/device.h"

namespace fftbench {

// Without memory its address is null.
HostBlock host_block(const View& view, const Memory* memory = nullptr);

// Enumerates a box in C order.
Coord index_at(const Box& box, Index position);

struct Lines {
  explicit Lines(const Transform& step);

  // Gives the blocks their addresses.
  void bind(const Memory& memory);

  Action action;
  Scalar precision;
  std::vector<Pass> passes;
  std::vector<HostBlock> source;
  std::vector<HostBlock> target;
  std::optional<HostBlock> factor;
  std::vector<View> views;  // Those of the three, in that order.
  std::array<Waves, dims> waves;
  std::array<std::vector<double>, dims>
      squares;  // For poisson: of the wave numbers across the lines, from `starts` on.
  double scale;
  bool conjugates;  // The factor, or that of a derivative.

  int dim;                  // Of the first pass.
  Box starts;               // The first index of each line, or of each plane.
  bool contiguous = false;  // Each line is a run in every view.
  Index adjacent = 1;       // Otherwise this many lines at a time lie side by side in every view.
  bool may_overwrite_source;
  bool are_coupled;  // These two as in Transform.
  bool columns_are_coupled;
  bool streams;  // Stores should bypass the caches.

  Index source_length(int along) const { return source.back().box.hi[along]; }

  // A derivative multiplies that bin by i times this.
  double slope(int along, Index bin) const { return (conjugates ? -1 : 1) * waves[along].slope(bin); }

  // Whether there is a factor, and it differs between adjacent lines.
  bool factor_varies() const { return factor && factor->strides[inner_dim] != 0; }

  // Whether there is one that is real, and ends in the middle of the line.
  bool has_even_factor() const { return factor && !factor->element.complex; }

  // Of a line whose factor begins at `first`.
  template <class Real>
  std::complex<Real> factor_at(const std::byte* first, Index bin) const {
    if (factor->element.complex)
      return reinterpret_cast<const std::complex<Real>*>(first)[bin * factor->strides[dim]];
    return reinterpret_cast<const Real*>(
        first)[std::min(bin, passes.front().length - bin) * factor->strides[dim]];
  }

  // Whether the first pass is real, and of even length. In a contiguous line, no piece's end may divide a
  // pair.
  bool can_halve() const;

  // Whether the first pass is a real kind on real values that needs an FFT of half its length only.
  bool can_halve_maps() const;

  bool has_real_field() const {
    return !(action == Action::inverse ? target : source).front().element.complex;
  }

  // Whether it is a plain transform of contiguous lines, each whole and in one piece, in its own precision.
  bool are_whole_runs() const;

  // Where the line that begins at `start` enters a block.
  std::byte* entry(const HostBlock& block, Coord start) const {
    start[dim] = block.box.lo[dim];
    return block.at(start);
  }

  // The squared wave number of a line, over the other dimensions.
  double wave_number_across(const Coord& start) const;
};

// A transform step as items.
class LineWork : public Work {
 public:
  explicit LineWork(Lines lines) : lines_(std::move(lines)) {}
  void bind(const Memory& memory) final { lines_.bind(memory); }

 protected:
  Lines lines_;
};

}  // namespace fftbench
