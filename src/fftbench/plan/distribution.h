// Which rank holds which box of an array.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "geometry/problem.h"

namespace fftbench {

struct Distribution {
  Grid grid{1, 1};
  std::vector<Cut> cuts;  // Applied in order, so two may nest in one dimension.
  std::shared_ptr<const CallersGrid> callers;

  bool operator==(const Distribution&) const = default;

  bool splits(int dim) const { return std::ranges::count(cuts, dim, &Cut::dim) > 0; }

  Grid position(int rank) const { return callers ? callers->positions[rank] : grid_position(grid, rank); }
  int rank_at(const Grid& position) const;

  // The caller's bounds for one of the cuts; none where its parts are even.
  std::span<const Index> bounds(const Cut& cut, const Coord& shape) const;

  Box box(const Coord& shape, int rank) const;

  // Its box is in no dimension smaller than another's.
  int largest_rank(const Coord& shape) const;

  // The ranks that share `rank`'s lines along `dim`, itself included, in the order of their parts.
  std::vector<int> group(int dim, int rank) const;
};

// That of the field.
Distribution natural_distribution(const Problem& problem, const Grid& grid);

}  // namespace fftbench
