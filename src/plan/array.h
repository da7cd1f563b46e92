// A distributed array between two trips. Any rank can work out where any other holds any part of it.
#pragma once

#include <optional>
#include <vector>

#include "plan/distribution.h"
#include "plan/view.h"

namespace fftbench {

// Indices into Plan::buffers.
enum BufferId {
  input_buffer,
  output_buffer,
  work_buffer,
  ring_buffer,
  factor_buffer,
  bounce_buffer,
  buffer_count
};

enum class Rows {
  dense,
  padded,   // Real rows with room for their own bins.
  aligned,  // To 128 bytes, a GPU's cache line.
};

struct Array {
  Coord shape{};
  Distribution distribution;
  Element element;
  int buffer = work_buffer;
  Rows rows = Rows::dense;

  // Stored as one dense tile per rank along this direction of the grid, cut along the inner dimension, so
  // that each tile is a message as it lies.
  std::optional<int> tiled_for;

  // Dimensions along which all values are equal, so that each rank keeps only its first index.
  std::array<bool, dims> collapsed{};

  double bound = 1;  // On the magnitude of the unscaled partial transform that it stands for.
  double scale = 1;  // What is stored is that, times this.

  Box box(int rank) const;
  Index bytes(int rank) const;

  // The parts of `part` that `rank` holds, in order along the inner dimension. None is empty.
  std::vector<View> views(int rank, const Box& part) const;

  // All that `rank` holds, perhaps nothing. The array must not be tiled.
  View view(int rank) const;
};

}  // namespace fftbench
