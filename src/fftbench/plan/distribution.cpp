#include "plan/distribution.h"

namespace fftbench {

int Distribution::rank_at(const Grid& position) const {
  const int place = fftbench::rank_at(grid, position);
  return callers ? callers->ranks[place] : place;
}

std::span<const Index> Distribution::bounds(const Cut& cut, const Coord& shape) const {
  if (!callers || *std::ranges::find(cuts, cut.dim, &Cut::dim) != cut) return {};
  for (const CutBounds& given : callers->bounds) {
    if (given.cut == cut && given.bounds.back() == shape[cut.dim]) return given.bounds;
  }
  return {};
}

Box Distribution::box(const Coord& shape, int rank) const {
  const Grid place = position(rank);
  Box part = whole(shape);
  for (const Cut& cut : cuts) {
    const std::span<const Index> given = bounds(cut, shape);
    const int i = place[cut.direction];
    part = given.empty() ? split(part, cut.dim, grid[cut.direction], i)
                         : with_range(part, cut.dim, given[i], given[i + 1]);
  }
  return part;
}

int Distribution::largest_rank(const Coord& shape) const {
  Grid place{};
  for (const Cut& cut : cuts) {
    const std::span<const Index> given = bounds(cut, shape);
    int& best = place[cut.direction];
    for (int i = 1; i + 1 < std::ssize(given); i++) {
      if (given[i + 1] - given[i] > given[best + 1] - given[best]) best = i;
    }
  }
  return rank_at(place);
}

std::vector<int> Distribution::group(int dim, int rank) const {
  std::vector<int> members{rank};
  for (const Cut& cut : cuts) {
    if (cut.dim != dim) continue;
    std::vector<int> wider;
    for (const int member : members) {
      Grid place = position(member);
      for (int part = 0; part < grid[cut.direction]; part++) {
        place[cut.direction] = part;
        wider.push_back(rank_at(place));
      }
    }
    members = std::move(wider);
  }
  return members;
}

Distribution natural_distribution(const Problem& problem, const Grid& grid) {
  Distribution natural{grid, {}, problem.callers_grid};
  for (const int direction : {0, 1}) {
    const int dim = natural.callers ? natural.callers->field_dims[direction] : direction + 1;
    if (grid[direction] > 1) natural.cuts.push_back({dim, direction});
  }
  return natural;
}

}  // namespace fftbench
