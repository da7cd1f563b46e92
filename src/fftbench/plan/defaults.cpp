#include "plan/defaults.h"

#include <tuple>

#include "geometry/smooth.h"
#include "plan/gpu_limits.h"
#include "plan/route.h"

namespace fftbench {
namespace {

// In trips through memory by the largest rank; an exchange counts as two more.
double grid_cost(const Problem& problem, const Grid& grid) {
  const Box block = natural_box(problem.shape, grid, 0);
  if (problem.workload == Workload::halo) {
    double padded = 1;
    for (int d = 0; d < dims; d++) padded *= static_cast<double>(block.extent(d) + 2 * problem.halo_width[d]);
    return padded;
  }
  double cost = 0;
  Distribution before = natural_distribution(problem, grid);
  for (const Leg& leg : find_route(problem, {.grid = grid})) {
    const auto held = static_cast<double>(before.box(problem.shape, 0).count());
    const auto computed = static_cast<double>(leg.work.box(problem.shape, 0).count());
    const int exchanges = (leg.work != before ? 1 : 0) + (leg.work != leg.after ? 1 : 0);
    cost += computed * (1 + 0.5 * static_cast<double>(leg.passes.size())) +
            2 * exchanges * std::max(held, computed);
    before = leg.after;
  }
  return cost;
}

bool needs_exchange(const Problem& problem, const Grid& grid) {
  const Distribution natural = natural_distribution(problem, grid);
  return std::ranges::any_of(find_route(problem, {.grid = grid}),
                             [&](const Leg& leg) { return leg.work != natural; });
}

}  // namespace

std::vector<Grid> ranked_grids(const Problem& problem, bool sends_messages, int ranks) {
  // Splitting the second axis gives contiguous messages, and splitting the first contiguous planes. Either
  // outweighs a slightly uneven split.
  constexpr double cost_of_gaps = 1.02;
  std::vector<std::tuple<bool, double, int, Grid>> scored;
  for (int first = 1; first <= ranks; first++) {
    if (ranks % first != 0) continue;
    const Grid grid{first, ranks / first};
    const bool has_idle_ranks = grid[0] > problem.shape[1] || grid[1] > problem.shape[2];
    const bool is_ideal =
        !has_idle_ranks && problem.workload != Workload::halo && !needs_exchange(problem, grid);
    const int unwanted_parts = grid[sends_messages ? 0 : 1];
    scored.emplace_back(!is_ideal, grid_cost(problem, grid) * (unwanted_parts > 1 ? cost_of_gaps : 1),
                        unwanted_parts, grid);
  }
  std::ranges::sort(scored);
  std::vector<Grid> grids;
  grids.reserve(scored.size());
  for (const auto& entry : scored) grids.push_back(std::get<Grid>(entry));
  return grids;
}

Index pass_length(const Problem& problem, int dim) {
  if (!problem.is_padded() || !problem.transforms(dim)) return problem.shape[dim];
  Index length = problem.open ? 2 * problem.shape[dim] : output_shape(problem)[dim];
  // A multiple of a power of two near a sixteenth of the length: fast radices, a short search, little waste.
  Index step = problem.open ? 2 : 1;
  while (step * 32 <= length) step *= 2;
  length = round_up(length, step);
  while (!is_smooth(length)) length += step;
  return length;
}

Pass pass_along(const Problem& problem, int dim) {
  Pass pass{dim, pass_length(problem, dim), dim == problem.halved_dim(), problem.kinds[dim]};
  if (!shows_spectrum(problem.workload)) return pass;
  if (pass.kind != AxisKind::fft)
    pass.end_weights = problem.norm == Norm::ortho ? 1 : problem.adjoint ? 2 : 0;
  pass.dropped = pass.bins() - spectrum_shape(problem)[dim];
  return pass;
}

bool native_supports(const Problem& problem, DeviceKind device, int dim) {
  return device == DeviceKind::cpu || gpu_native_supports(pass_along(problem, dim), problem.precision);
}

std::array<Engine, dims> default_engines(const Problem& problem, DeviceKind device) {
  std::array<Engine, dims> engines{};
  for (const int dim : problem.axes) {
    const bool preferred =
        device == DeviceKind::cpu || gpu_native_preferred(pass_along(problem, dim), problem.precision);
    engines[dim] = preferred && native_supports(problem, device, dim) ? Engine::native : Engine::vendor;
  }
  return engines;
}

int fewest_chunks(const Problem& problem, const Strategy& strategy, const Topology& topology) {
  if (problem.workload == Workload::halo || !sends_messages(strategy, topology) ||
      !needs_exchange(problem, strategy.grid)) {
    return 1;
  }
  const bool on_gpu = strategy.device == DeviceKind::gpu;
  const Index field_bytes =
      natural_box(problem.shape, strategy.grid, 0).count() * problem.input_element().bytes();
  // A message must stay large enough to hide the network's latency.
  const Index message_bytes = Index{on_gpu ? 1024 : 64} << 10;
  const Index most = field_bytes / std::max(strategy.grid[0], strategy.grid[1]) / message_bytes;

  // The chunks under way should be a small part of a large field, and on a CPU stay in the cache.
  const bool has_work_buffer = std::min(strategy.grid[0], strategy.grid[1]) > 1 || !problem.has_spectrum();
  const bool is_large = field_bytes >= Index{on_gpu ? 256 : 8} << 20;
  const Index for_memory = !is_large ? 1 : on_gpu ? 16 : has_work_buffer ? 64 : 32;
  const Index for_cache = on_gpu ? 1 : std::min<Index>(field_bytes / (Index{2} << 20), 128);
  return static_cast<int>(std::max<Index>(std::min(std::max(for_memory, for_cache), most), 1));
}

}  // namespace fftbench
