#include "plan/simulator/callers_arrays.h"

#include <numeric>
#include <random>

#include "plan/plan.h"
#include "plan/simulator/simulator.h"

namespace fftbench::testing {
namespace {

class Caller {
 public:
  Caller(const Grid& grid, unsigned seed) : grid_(grid), random_(seed), seats_(rank_count(grid)) {
    std::iota(seats_.begin(), seats_.end(), 0);
    if (one_in(2)) std::ranges::shuffle(seats_, random_);
  }

  Index below(Index limit) { return static_cast<Index>(random_() % limit); }
  bool one_in(Index chances) { return below(chances) == 0; }

  // A grid with uneven cuts along any two axes, or boxes that form none.
  std::vector<Box> boxes(const Coord& shape) {
    std::vector<Box> all{whole(shape)};
    if (one_in(4)) {
      while (all.size() < seats_.size()) {
        Box& box = all[below(std::ssize(all))];
        const auto dim = static_cast<int>(1 + below(3));
        const Box rest = with_range(box, dim, box.lo[dim] + below(box.extent(dim) + 1), box.hi[dim]);
        box.hi[dim] = rest.lo[dim];
        all.push_back(rest);
      }
      return all;
    }
    std::array axes{1, 2, 3};
    if (one_in(2)) std::ranges::shuffle(axes, random_);
    all.assign(seats_.size(), whole(shape));
    for (const int direction : {0, 1}) {
      const int dim = axes[direction];
      std::vector<Index> bounds{0, shape[dim]};
      while (std::ssize(bounds) <= grid_[direction]) bounds.push_back(below(shape[dim] + 1));
      std::ranges::sort(bounds);
      for (std::size_t rank = 0; rank < all.size(); rank++) {
        const int place = grid_position(grid_, seats_[rank])[direction];
        all[rank] = with_range(all[rank], dim, bounds[place], bounds[place + 1]);
      }
    }
    return all;
  }

  // With ghost cells, an interleaved batch, or axes in any order.
  Addressing addressing(const View& view, Index style) {
    std::array order{3, 2, 1, 0};
    if (style == 1) order = {0, 3, 2, 1};
    if (style == 2) std::ranges::shuffle(order, random_);
    Addressing result{.offset = below(3) * view.element.bytes()};
    Index stride = style == 2 ? 1 + below(2) : 1;
    for (const int dim : order) {
      result.strides[dim] = stride;
      stride *= std::max<Index>(view.box.extent(dim), 1) + (style == 1 && dim == batch_dim ? 0 : below(3));
    }
    return result;
  }

 private:
  Grid grid_;
  std::mt19937 random_;
  std::vector<int> seats_;
};

}  // namespace

void add_callers_arrays(Problem& problem, const Strategy& strategy, unsigned seed) {
  Caller caller(strategy.grid, seed);
  const bool is_halo = problem.workload == Workload::halo;
  fit_factor(problem);
  problem.adjoint = caller.one_in(2);
  problem.batch_last = caller.one_in(4);
  problem.ends_nest = is_halo && !problem.in_place && caller.one_in(2);
  if (caller.one_in(2)) problem.input.boxes = caller.boxes(problem.shape);
  if (!is_halo && caller.one_in(3)) problem.output.boxes = caller.boxes(output_shape(problem));
  problem.input.is_shared = caller.one_in(2);
  problem.output.is_shared =
      problem.in_place || problem.ends_nest ? problem.input.is_shared : caller.one_in(2);

  const int ranks = rank_count(strategy.grid);
  const std::array styles{caller.below(5), caller.below(5), caller.below(5)};
  const Problem plain = problem;
  for (int rank = 0; rank < ranks; rank++) {
    const Plan plan = make_plan(plain, strategy, block_topology(ranks, ranks), rank);
    if (styles[0] < 3) problem.input.addressing.push_back(caller.addressing(plan.input, styles[0]));
    if (styles[1] < 3) problem.output.addressing.push_back(caller.addressing(plan.output, styles[1]));
    if (styles[2] < 3 && plan.kernel)
      problem.kernel.addressing.push_back(caller.addressing(*plan.kernel, styles[2]));
  }
}

}  // namespace fftbench::testing
