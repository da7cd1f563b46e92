#include "app/resolve.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "io/case_data.h"
#include "io/shape_text.h"
#include "plan/defaults.h"
#include "support/error.h"
#include "support/text.h"

namespace fftbench {
namespace {

// The grid that `pdims` fixes, if it fixes any entry.
std::optional<Grid> fixed_grid(const Config& config, int ranks) {
  const auto& pdims = config.pdims;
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

DeviceKind choose_device(const Config& config, const Resources& resources) {
  const bool nccl = config.backend == Backend::nccl;
  if (config.device == DeviceKind::cpu) {
    if (nccl) {
      throw InputError(
          R"(backend "nccl" runs only on GPUs, but device is "cpu"; use "peer", "mpi" or "mpi-p2p")");
    }
    return DeviceKind::cpu;
  }
  if (resources.gpu_unusable_reason.empty()) return DeviceKind::gpu;
  if (config.device) throw MachineError(R"(device "gpu" can't be used: )" + resources.gpu_unusable_reason);
  if (nccl) throw MachineError(R"(backend "nccl" needs a GPU: )" + resources.gpu_unusable_reason);
  return DeviceKind::cpu;
}

std::array<Engine, dims> choose_engines(const Config& config, const Problem& problem,
                                        const Strategy& strategy) {
  if (config.engine.empty()) return default_engines(problem, strategy.device, strategy.grid);
  std::array<Engine, dims> engines{};
  engines.fill(config.engine.front());
  const auto written = static_cast<int>(config.engine.size());
  for (int axis = 1; axis < written; axis++) engines[dim_of_axis(axis, written)] = config.engine[axis];
  return engines;
}

std::size_t node_count(const Topology& topology) {
  return std::set<int>(topology.node_of_rank.begin(), topology.node_of_rank.end()).size();
}

Strategy with_backend(Strategy strategy, Backend backend, const Config& config, const Problem& problem,
                      const Resources& resources) {
  const Topology& topology = resources.topology;
  const bool uses_mpi = backend == Backend::peer ? node_count(topology) > 1
                                                 : backend != Backend::nccl && rank_count(strategy.grid) > 1;
  strategy.backend = backend;
  strategy.staged = strategy.device == DeviceKind::gpu && uses_mpi && !resources.cuda_aware_mpi;
  strategy.chunks = config.chunks ? *config.chunks : default_chunks(problem, strategy, topology);
  return strategy;
}

// The backends that are expected to beat MPI's all-to-all, the fastest first. Within a node that is peer,
// whose exchange costs no trip of its own. Between nodes NCCL uses the GPUs' own links, but it is slow where
// ranks share a GPU.
std::vector<Backend> faster_backends(DeviceKind device, const Resources& resources) {
  const std::size_t ranks = resources.topology.node_of_rank.size();
  const std::size_t nodes = node_count(resources.topology);
  std::vector<Backend> backends;
  if (ranks > nodes) backends.push_back(Backend::peer);
  if (ranks > 1 && device == DeviceKind::gpu && !resources.shared_gpu) {
    backends.insert(nodes > 1 ? backends.begin() : backends.end(), Backend::nccl);
  }
  return backends;
}

}  // namespace

Strategy resolve_strategy(const Config& config, const Problem& problem, const Resources& resources) {
  refuse_combination(config, problem);
  const auto ranks = static_cast<int>(resources.topology.node_of_rank.size());
  const std::optional<Grid> grid = fixed_grid(config, ranks);
  Strategy strategy;
  strategy.device = choose_device(config, resources);
  const bool sends_messages =
      config.backend.value_or(Backend::peer) != Backend::peer || node_count(resources.topology) > 1;
  strategy.grid = grid ? *grid : ranked_grids(problem, sends_messages, ranks).front();
  strategy.engines = choose_engines(config, problem, strategy);
  strategy.planning = config.planning;
  strategy.threads = config.threads.value_or(strategy.device == DeviceKind::cpu ? resources.threads : 1);

  if (config.backend) {
    const std::string reason = resources.backend_unusable_reason(*config.backend, strategy.device);
    if (!reason.empty()) {
      throw MachineError(fmt::format("backend \"{}\" can't be used: {}", name_of(*config.backend), reason));
    }
    return with_backend(strategy, *config.backend, config, problem, resources);
  }
  for (const Backend backend : faster_backends(strategy.device, resources)) {
    if (!resources.backend_unusable_reason(backend, strategy.device).empty()) continue;
    const Strategy candidate = with_backend(strategy, backend, config, problem, resources);
    if (strategy.device == DeviceKind::gpu || resources.shared_memory_suffices(candidate)) return candidate;
  }
  return with_backend(strategy, Backend::mpi, config, problem, resources);
}

Config resolved_config(Config config, const Problem& problem, const Strategy& strategy) {
  config.pdims = {strategy.grid[0], strategy.grid[1]};
  config.backend = strategy.backend;
  config.device = strategy.device;
  config.chunks = strategy.chunks;
  config.threads = strategy.threads;
  if (!config.engine.empty()) return config;

  const Engine first = strategy.engines[problem.axes.front()];
  config.engine = {first};
  if (std::all_of(problem.axes.begin(), problem.axes.end(),
                  [&](int dim) { return strategy.engines[dim] == first; })) {
    return config;
  }
  const auto written = static_cast<int>(config.shape.size());
  config.engine.resize(written);
  for (int axis = 0; axis < written; axis++)
    config.engine[axis] = strategy.engines[dim_of_axis(axis, written)];
  return config;
}

}  // namespace fftbench
