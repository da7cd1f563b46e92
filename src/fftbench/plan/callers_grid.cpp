#include "plan/callers_grid.h"

#include <set>

#include "plan/route.h"

namespace fftbench {
namespace {

using BoundsByDim = std::array<std::vector<Index>, dims>;

// Nothing unless the boxes that hold anything are all the cells between such bounds.
std::optional<BoundsByDim> bounds_of(const std::vector<Box>& boxes) {
  BoundsByDim bounds;
  Index cells = 1;
  for (int d = 0; d < dims; d++) {
    std::set<Index> found{0};
    for (const Box& box : boxes) found.insert(box.empty() ? 0 : box.hi[d]);
    bounds[d].assign(found.begin(), found.end());
    cells *= std::ssize(found) - 1;
  }
  if (cells + std::ranges::count_if(boxes, &Box::empty) != std::ssize(boxes)) return std::nullopt;
  return bounds;
}

int part_count(const BoundsByDim& bounds, int dim) { return static_cast<int>(bounds[dim].size()) - 1; }

// The dimensions that the two directions cut. Parts past the last bound are empty.
std::optional<std::array<int, 2>> cut_dims(const BoundsByDim& bounds, const Grid& grid) {
  for (const auto [first, second, uncut] : {std::array{1, 2, 3}, {1, 3, 2}, {3, 2, 1}}) {
    if (part_count(bounds, uncut) == 1 && part_count(bounds, first) <= grid[0] &&
        part_count(bounds, second) <= grid[1])
      return std::array{first, second};
  }
  return std::nullopt;
}

// The ranks that hold nothing take the places that are left.
void seat_ranks(CallersGrid& callers, const Grid& grid) {
  auto left = callers.ranks.begin();
  for (int rank = 0; rank < rank_count(grid); rank++) {
    if (callers.positions[rank][0] >= 0) continue;
    left = std::find(left, callers.ranks.end(), -1);
    *left = rank;
    callers.positions[rank] = grid_position(grid, static_cast<int>(left - callers.ranks.begin()));
  }
}

CallersGrid unseated(const Grid& grid) {
  const auto ranks = static_cast<std::size_t>(rank_count(grid));
  return {.positions = std::vector(ranks, Grid{-1, -1}), .ranks = std::vector(ranks, -1)};
}

std::optional<CallersGrid> grid_from(const std::vector<Box>& boxes, const Grid& grid) {
  const std::optional<BoundsByDim> bounds = bounds_of(boxes);
  const auto field_dims = bounds ? cut_dims(*bounds, grid) : std::nullopt;
  if (!field_dims) return std::nullopt;
  CallersGrid callers = unseated(grid);
  callers.field_dims = *field_dims;
  for (const int direction : {0, 1}) {
    const int dim = callers.field_dims[direction];
    std::vector<Index> along = (*bounds)[dim];
    for (int rank = 0; rank < rank_count(grid); rank++) {
      if (boxes[rank].empty()) continue;
      const auto place = std::ranges::lower_bound(along, boxes[rank].lo[dim]) - along.begin();
      callers.positions[rank][direction] = static_cast<int>(place);
      if (direction == 1) callers.ranks[rank_at(grid, callers.positions[rank])] = rank;
    }
    along.resize(grid[direction] + 1, Index{along.back()});
    callers.bounds.push_back({{dim, direction}, along});
  }
  seat_ranks(callers, grid);
  return callers;
}

bool holds(const Distribution& distribution, const Coord& shape, const std::vector<Box>& boxes) {
  for (int rank = 0; rank < std::ssize(boxes); rank++) {
    const Box box = distribution.box(shape, rank);
    if (box != boxes[rank] && !(box.empty() && boxes[rank].empty())) return false;
  }
  return true;
}

// The problem as it would be if the grid cut its result along those dimensions, where the boxes do.
Problem cutting_result(Problem problem, const Grid& grid, const std::array<int, 2>& result_dims) {
  CallersGrid callers = problem.callers_grid ? *problem.callers_grid : unseated(grid);
  seat_ranks(callers, grid);
  problem.layout = Layout::natural;
  for (const int direction : {0, 1}) {
    if (grid[direction] == 1) continue;
    const Cut cut{result_dims[direction], direction};
    std::vector<Index> bounds(grid[direction] + 1);
    for (int rank = 0; rank < rank_count(grid); rank++) {
      const Box& box = problem.output.boxes[rank];
      if (!box.empty()) bounds[callers.positions[rank][direction] + 1] = box.extent(cut.dim);
    }
    for (std::size_t i = 1; i < bounds.size(); i++) bounds[i] += bounds[i - 1];
    callers.bounds.push_back({cut, bounds});
    callers.result_cuts.push_back(cut);
    if (cut.dim != callers.field_dims[direction]) problem.layout = Layout::transposed;
  }
  problem.callers_grid = std::make_shared<CallersGrid>(std::move(callers));
  return problem;
}

Problem with_result_on_grid(Problem problem, const Strategy& strategy) {
  const Grid& grid = strategy.grid;
  for (const std::array<int, 2> result_dims : {std::array{1, 2}, {1, 3}, {3, 2}, {2, 3}, {2, 1}, {3, 1}}) {
    Problem trial = cutting_result(problem, grid, result_dims);
    const Distribution result =
        problem.has_spectrum() ? find_route(trial, strategy).back().after : natural_distribution(trial, grid);
    if (!holds(result, output_shape(problem), problem.output.boxes)) continue;
    trial.output.boxes.clear();
    return trial;
  }
  if (problem.has_spectrum()) problem.layout = Layout::transposed;  // The reshaping follows anyway.
  return problem;
}

}  // namespace

std::optional<Grid> grid_of_boxes(const Problem& problem) {
  const auto ranks = static_cast<int>(problem.input.boxes.size());
  const std::optional<BoundsByDim> bounds = ranks > 0 ? bounds_of(problem.input.boxes) : std::nullopt;
  std::optional<Grid> best;
  for (int rows = ranks; rows >= 1 && bounds; rows--) {
    const Grid grid{rows, ranks / rows};
    if (rank_count(grid) != ranks || !cut_dims(*bounds, grid)) continue;
    if (!best || std::ranges::min(grid) < std::ranges::min(*best)) best = grid;
  }
  return best;
}

Problem on_grid(Problem problem, const Strategy& strategy) {
  const bool moves_directly = problem.workload == Workload::transpose && !problem.output.boxes.empty();
  if (problem.workload == Workload::halo || moves_directly) return problem;
  if (problem.ends_in_field() && problem.output.boxes.empty()) problem.output.boxes = result_boxes(problem);
  if (!problem.input.boxes.empty()) {
    if (auto callers = grid_from(problem.input.boxes, strategy.grid)) {
      problem.callers_grid = std::make_shared<CallersGrid>(*std::move(callers));
      problem.input.boxes.clear();
    }
  }
  return problem.output.boxes.empty() ? problem : with_result_on_grid(problem, strategy);
}

}  // namespace fftbench
