// The process grid. Unless a caller's boxes say otherwise, p0 ranks split the field's first axis and p1 its
// second, rank = i * p1 + j, and the parts are even.
#pragma once

#include <array>
#include <vector>

#include "geometry/box.h"

namespace fftbench {

using Grid = std::array<int, 2>;

inline int rank_count(const Grid& grid) { return grid[0] * grid[1]; }
inline Grid grid_position(const Grid& grid, int rank) { return {rank / grid[1], rank % grid[1]}; }
inline int rank_at(const Grid& grid, const Grid& position) { return position[0] * grid[1] + position[1]; }

// A rank's box of an array that is split like the input.
inline Box natural_box(const Coord& shape, const Grid& grid, int rank) {
  const Grid position = grid_position(grid, rank);
  return split(split(whole(shape), 1, grid[0], position[0]), 2, grid[1], position[1]);
}

// The ranks along one direction of the grid share a dimension between them.
struct Cut {
  int dim = 0;
  int direction = 0;
  bool operator==(const Cut&) const = default;
};

// Where a cut falls in a dimension whose extent is the last bound. Part i is from bound i to bound i + 1.
struct CutBounds {
  Cut cut;
  std::vector<Index> bounds;
};

// A grid as a caller's boxes form it.
struct CallersGrid {
  std::array<int, 2> field_dims{1, 2};  // That each direction cuts.
  std::vector<Cut> result_cuts;         // Those that the caller wants a spectrum to have.
  std::vector<Grid> positions;          // By rank.
  std::vector<int> ranks;               // By position, in C order.
  std::vector<CutBounds> bounds;        // The first that fits counts. Without any, the parts are even.
};

}  // namespace fftbench
