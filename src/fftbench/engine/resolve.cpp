#include "engine/resolve.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/shape_text.h"
#include "model/found_machine.h"
#include "model/rating.h"
#include "mpi/limits.h"
#include "plan/callers_grid.h"
#include "plan/cpu_limits.h"
#include "plan/defaults.h"
#include "support/error.h"
#include "support/text.h"

namespace fftbench {
namespace {

DeviceKind choose_device(const Request& request, const Resources& resources) {
  const bool nccl = request.backend == Backend::nccl || request.between_nodes == Carrier::nccl;
  const std::string key = request.backend == Backend::nccl ? "backend" : "between_nodes";
  if (request.device == DeviceKind::cpu) {
    if (nccl) {
      throw InputError(fmt::format(R"({} "nccl" runs only on GPUs, but device is "cpu"; use {})", key,
                                   key == "backend" ? R"("peer", "mpi" or "mpi-p2p")" : R"("mpi")"));
    }
    return DeviceKind::cpu;
  }
  if (resources.gpu_unusable_reason.empty()) return DeviceKind::gpu;
  if (request.device) throw MachineError(R"(device "gpu" can't be used: )" + resources.gpu_unusable_reason);
  if (nccl) throw MachineError(key + R"( "nccl" needs a GPU: )" + resources.gpu_unusable_reason);
  if (resources.gpu_is_broken) {
    throw MachineError(
        fmt::format(R"(there is a GPU, but it can't be used: {}. Set device: "cpu" to run without it)",
                    resources.gpu_unusable_reason));
  }
  return DeviceKind::cpu;
}

std::array<Engine, dims> choose_engines(const Request& request, const Problem& problem,
                                        const Strategy& strategy, const Resources& resources) {
  if (strategy.device == DeviceKind::cpu && !resources.has_fftw) {
    if (std::ranges::count(request.engine, Engine::vendor) == 0 || !problem.has_transform()) return {};
    throw MachineError(R"(engine "vendor" needs FFTW on the CPU, and this build has none; use "native")");
  }
  if (request.engine.empty()) return default_engines(problem, strategy.device);
  std::array<Engine, dims> engines{};
  engines.fill(request.engine.front());
  const auto written = static_cast<int>(request.engine.size());
  for (int axis = 1; axis < written; axis++) engines[dim_of_axis(axis, written)] = request.engine[axis];
  return engines;
}

void require_backend(const char* key, Backend backend, DeviceKind device, const Resources& resources) {
  const std::string reason = resources.backend_unusable_reason(backend, device);
  if (!reason.empty())
    throw MachineError(fmt::format(R"({} "{}" can't be used: {})", key, name_of(backend), reason));
}

// `base` with each backend that the request allows and that is worth having, in the order that settles a tie.
// Within a node peer leads, whose exchange costs no trip of its own. NCCL is slow where ranks share a GPU.
std::vector<Strategy> with_each_backend(Strategy base, const Request& request, const Resources& resources) {
  const int ranks = resources.topology.rank_count();
  const int nodes = resources.topology.node_count();
  const auto usable = [&](Backend backend) {
    return resources.backend_unusable_reason(backend, base.device).empty();
  };
  if (request.backend) require_backend("backend", *request.backend, base.device, resources);
  if (request.between_nodes == Carrier::nccl)
    require_backend("between_nodes", Backend::nccl, base.device, resources);
  const bool allows_nccl =
      !request.backend || request.backend == Backend::nccl ||
      (request.backend == Backend::peer && nodes > 1 && request.between_nodes != Carrier::mpi);
  const bool has_nccl = allows_nccl && base.device == DeviceKind::gpu && ranks > 1 && !resources.shared_gpu &&
                        usable(Backend::nccl) && (nodes == 1 || resources.nccl_lag().empty());

  std::vector<Backend> backends{request.backend.value_or(Backend::mpi)};
  if (!request.backend && has_nccl) backends.insert(backends.begin(), Backend::nccl);
  if (!request.backend && ranks > nodes && usable(Backend::peer))
    backends.insert(backends.begin() + (has_nccl && nodes > 1 ? 1 : 0), Backend::peer);

  std::vector<Strategy> strategies;
  for (const Backend backend : backends) {
    base.backend = backend;
    const bool prefers_nccl = backend == Backend::peer && nodes > 1 && has_nccl;
    base.between_nodes = request.between_nodes.value_or(prefers_nccl ? Carrier::nccl : Carrier::mpi);
    base.staged = base.device == DeviceKind::gpu &&
                  !request.gpu_aware_mpi.value_or(resources.cuda_aware_mpi) &&
                  base.carrier() == Carrier::mpi && sends_messages(base, resources.topology);
    strategies.push_back(base);
  }
  return strategies;
}

std::vector<Strategy> open_strategies(const Request& request, const Problem& problem,
                                      const Resources& resources, const std::optional<Grid>& fixed) {
  const Topology& topology = resources.topology;
  check_bricks(request, problem, topology.rank_count());
  Strategy base{.device = choose_device(request, resources), .planning = request.planning};
  base.threads = request.threads.value_or(base.device == DeviceKind::cpu ? resources.threads : 1);
  base.combine = request.combine.value_or(false);
  base.message_limit_bytes = message_limit_bytes();

  std::vector<Strategy> strategies;
  for (Strategy strategy : with_each_backend(base, request, resources)) {
    const bool has_messages = sends_messages(strategy, topology);
    for (const Grid& grid :
         fixed ? std::vector{*fixed} : ranked_grids(problem, has_messages, topology.rank_count())) {
      strategy.grid = grid;
      strategy.engines = choose_engines(request, problem, strategy, resources);
      strategy.chunks = request.chunks ? *request.chunks : fewest_chunks(problem, strategy, topology);
      strategies.push_back(strategy);
    }
  }
  return strategies;
}

MachineModel machine_of(const Strategy& strategy, const Resources& resources) {
  if (resources.machine) return resources.machine(strategy.device);
  const auto node_ranks = static_cast<int>(std::ranges::count(resources.topology.node_of_rank, 0));
  if (strategy.device == DeviceKind::gpu) return found_machine(FoundGpus{}, node_ranks);
  return found_machine(std::nullopt, node_ranks * strategy.threads);
}

// If none fits, the fastest, whose refusal says what it would take.
Strategy first_that_fits(const std::vector<RatedStrategy>& rated, const Resources& resources) {
  std::vector<Footprint> too_large;
  for (const auto& [strategy, time_s, memory] : rated) {
    const auto needs_no_more = [&, &memory = memory](const Footprint& other) {
      return other.planned_bytes() <= memory.planned_bytes() && other.shared_bytes <= memory.shared_bytes &&
             other.staging_bytes <= memory.staging_bytes;
    };
    if (std::ranges::any_of(too_large, needs_no_more)) continue;
    if (resources.fits(memory, strategy.device)) return strategy;
    too_large.push_back(memory);
  }
  return rated.front().strategy;
}

OpenChoices open_choices(const Request& request, const Problem& problem, const Topology& topology) {
  return {!request.chunks && topology.rank_count() > 1 && problem.workload != Workload::halo,
          !request.combine && topology.node_count() > 1};
}

// With peer, ranks that have only a few lines along the first axis would all write to every cache line.
bool ranks_would_share_cache_lines(const Problem& problem, int ranks) {
  const Coord bins = output_shape(problem);
  return problem.has_transform() && problem.transforms(1) && bins[2] >= ranks &&
         cpu_lines_are_few_and_long(product(bins) / bins[1] / ranks, problem.shape[1]);
}

Strategy fastest_of(const std::vector<Strategy>& strategies, const Request& request, const Problem& problem,
                    const Resources& resources) {
  const Topology& topology = resources.topology;
  const OpenChoices open = open_choices(request, problem, topology);
  if (strategies.size() == 1 && !open.chunks && !open.combine) return strategies.front();
  const MachineModel machine = machine_of(strategies.front(), resources);
  std::vector<RatedStrategy> rated = rate_strategies(problem, strategies, open, topology, machine);
  // Among the cores of one node a message is the same copy and more, whatever the model makes of a tiny case.
  if (machine.device == DeviceKind::cpu && topology.node_count() == 1) {
    const bool avoids_peer = ranks_would_share_cache_lines(problem, topology.rank_count());
    std::ranges::stable_partition(rated, [&](const RatedStrategy& each) {
      const bool is_peer = each.strategy.backend == Backend::peer;
      return avoids_peer ? !is_peer && each.strategy.grid[1] == 1 : is_peer;
    });
  }
  return first_that_fits(rated, resources);
}

std::optional<Grid> given_grid(const Request& request, const Problem& problem, int ranks) {
  const std::optional<Grid> fixed = fixed_grid(request, ranks);
  return fixed ? fixed : grid_of_boxes(problem);
}

// It is the one for a plain transform of that shape, so that all of a program's plans split its field alike.
Grid automatic_grid(const Request& request, const Problem& problem, Resources resources) {
  if (resources.topology.rank_count() == 1) return {1, 1};
  Problem plain{.shape = problem.shape, .axes = problem.axes};
  plain.shape[batch_dim] = 1;
  const Request keys{
      .backend = request.backend, .between_nodes = request.between_nodes, .device = request.device};
  resources.fits = [](const Footprint& /*memory*/, DeviceKind /*device*/) { return true; };
  std::vector<Strategy> strategies = open_strategies(keys, plain, resources, {});
  const auto busy_ranks = [&](const Strategy& strategy) {
    return std::min<Index>(strategy.grid[0], plain.shape[1]) *
           std::min<Index>(strategy.grid[1], plain.shape[2]);
  };
  const Index most = busy_ranks(std::ranges::max(strategies, std::less(), busy_ranks));
  std::erase_if(strategies, [&](const Strategy& strategy) { return busy_ranks(strategy) < most; });
  return fastest_of(strategies, keys, plain, resources).grid;
}

}  // namespace

std::optional<Grid> fixed_grid(const Request& request, int ranks) {
  const auto& pdims = request.pdims;
  if (!pdims[0] && !pdims[1]) return std::nullopt;
  const auto entry = [&](int i) { return pdims[i] ? std::to_string(*pdims[i]) : "\"auto\""; };
  const auto refuse = [&](const std::string& cause) {
    return InputError(fmt::format("pdims [{}, {}] {}", entry(0), entry(1), cause));
  };
  if (pdims[0].value_or(1) < 1 || pdims[1].value_or(1) < 1) throw refuse("must be positive, or \"auto\"");
  const Index fixed = Index{pdims[0].value_or(1)} * pdims[1].value_or(1);
  const bool whole_grid = pdims[0] && pdims[1];
  if (whole_grid ? fixed != ranks : ranks % fixed != 0) {
    throw refuse(fmt::format(R"(needs {}{}, but there {} {}; change the rank count, or set pdims to "auto")",
                             whole_grid ? "" : "a multiple of ", text::counted(fixed, "rank"),
                             ranks == 1 ? "is" : "are", ranks));
  }
  const auto rest = static_cast<int>(ranks / fixed);
  return Grid{pdims[0].value_or(rest), pdims[1].value_or(rest)};
}

void check_bricks(const Request& request, const Problem& problem, int ranks) {
  if (request.bricks.empty() || std::ssize(problem.input.boxes) == ranks) return;
  throw InputError(fmt::format("bricks {} needs {}, but the job has {}; change one of the two",
                               shape_text(request.bricks, request),
                               text::counted(std::ssize(problem.input.boxes), "rank"), ranks));
}

std::vector<RatedStrategy> rate_open_strategies(const Request& request, const Problem& problem,
                                                const Resources& resources) {
  refuse_combination(request, problem);
  const std::vector<Strategy> strategies = open_strategies(
      request, problem, resources, given_grid(request, problem, resources.topology.rank_count()));
  return rate_strategies(problem, strategies, open_choices(request, problem, resources.topology),
                         resources.topology, machine_of(strategies.front(), resources));
}

Strategy resolve_strategy(const Request& request, const Problem& problem, const Resources& resources) {
  refuse_combination(request, problem);
  const std::optional<Grid> given = given_grid(request, problem, resources.topology.rank_count());
  const Grid grid = given ? *given : automatic_grid(request, problem, resources);
  return fastest_of(open_strategies(request, problem, resources, grid), request, problem, resources);
}

Request resolved_request(Request request, const Problem& problem, const Strategy& strategy) {
  request.pdims = {strategy.grid[0], strategy.grid[1]};
  request.backend = strategy.backend;
  request.between_nodes = strategy.between_nodes;
  request.combine = strategy.combine;
  request.device = strategy.device;
  request.chunks = strategy.chunks;
  request.threads = strategy.threads;
  if (!request.engine.empty()) return request;

  const Engine first = strategy.engines[problem.axes.front()];
  request.engine = {first};
  if (std::all_of(problem.axes.begin(), problem.axes.end(),
                  [&](int dim) { return strategy.engines[dim] == first; })) {
    return request;
  }
  const auto written = static_cast<int>(request.shape.size());
  request.engine.resize(written);
  for (int axis = 0; axis < written; axis++)
    request.engine[axis] = strategy.engines[dim_of_axis(axis, written)];
  return request;
}

}  // namespace fftbench
