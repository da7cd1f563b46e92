#include "cli/plan/report.h"

#include <bit>
#include <set>

#include "bench/input/case_data.h"
#include "cpu/cpu_device.h"
#include "exec/prepared_plan.h"
#include "plan/placement.h"
#include "support/error.h"

namespace fftbench {
namespace {

int ranks_per_node(const PlanRequest& request) {
  const int usual = request.machine ? request.machine->units_per_node : request.ranks;
  return std::min(request.ranks_per_node.value_or(usual), request.ranks);
}

// Low ranks take the remainder, so the first has the largest boxes. Others can matter too: the last may be on
// a node that isn't full, and only an inner one has a halo's neighbours on every side.
std::set<int> ranks_worth_planning(const Problem& problem, const Grid& grid) {
  constexpr int few = 32;
  const int ranks = rank_count(grid);
  std::set<int> chosen{0, ranks - 1};
  if (problem.workload == Workload::halo) {
    chosen.insert(rank_at(grid, {std::min(1, grid[0] - 1), std::min(1, grid[1] - 1)}));
    chosen.insert(rank_at(grid, {grid[0] / 2, grid[1] / 2}));
  }
  for (int rank = 0; ranks <= few && rank < ranks; rank++) chosen.insert(rank);
  return chosen;
}

// The CPU's engines can say what work area they need, as they do in a run. A GPU's is estimated.
Footprint memory_of(const Plan& plan, const Strategy& strategy) {
  Footprint memory = footprint(plan, strategy);
  if (strategy.device == DeviceKind::cpu) {
    const int threads = std::min(strategy.threads, 16);  // A device starts its threads.
    const Index bytes = scratch_bytes(plan, *make_cpu_device({.threads = threads}, {}));
    memory.scratch_bytes = bytes * strategy.threads / threads;
  }
  return memory;
}

std::vector<std::pair<std::string, const Program*>> programs_of(const Plan& plan, const Problem& problem) {
  if (problem.has_spectrum()) return {{"forward", &plan.forward}, {"inverse", &plan.inverse}};
  if (problem.has_kernel()) return {{"setup", &plan.setup}, {"apply", &plan.forward}};
  return {{"apply", &plan.forward}};
}

void detail_rank(PlanReport& report, const Plan& plan, const Footprint& memory) {
  report.rank = plan.rank;
  report.buffers = plan.buffers;
  std::erase_if(report.buffers, [](const Buffer& buffer) { return buffer.bytes == 0; });
  report.scratch_bytes = memory.scratch_bytes;
  const auto programs = programs_of(plan, report.problem);
  for (std::size_t i = 0; i < programs.size(); i++) {
    report.programs[i].name = programs[i].first;
    report.programs[i].steps = fold_steps(plan, *programs[i].second, report.strategy);
    report.programs[i].peers = list_peers(*programs[i].second, report.rank);
  }
}

void keep_slowest_predictions(PlanReport& report, const Plan& plan, const Topology& topology) {
  const auto programs = programs_of(plan, report.problem);
  for (std::size_t i = 0; i < programs.size(); i++) {
    if (programs[i].second == &plan.setup) continue;
    const Prediction prediction =
        predict(plan, *programs[i].second, report.strategy, topology, *report.machine);
    std::optional<Prediction>& slowest = report.programs[i].prediction;
    if (!slowest || prediction.time_s() > slowest->time_s()) slowest = prediction;
  }
}

void survey_ranks(PlanReport& report, const Topology& topology, std::optional<int> detailed) {
  std::set<int> ranks = ranks_worth_planning(report.problem, report.strategy.grid);
  if (detailed) ranks.insert(*detailed);
  Index staging_bytes = 0;
  for (const int rank : ranks) {
    const Plan plan = make_plan(report.problem, report.strategy, topology, rank);
    const Footprint memory = memory_of(plan, report.strategy);
    report.programs.resize(programs_of(plan, report.problem).size());
    staging_bytes = std::max(staging_bytes, memory.staging_bytes);
    if (memory.planned_bytes() > report.memory.planned_bytes()) {
      report.memory = memory;
      report.largest_rank = rank;
    }
    if (rank == detailed.value_or(report.largest_rank)) detail_rank(report, plan, memory);
    if (report.machine) keep_slowest_predictions(report, plan, topology);
  }
  report.memory.staging_bytes = staging_bytes;
}

PlanReport report_as_asked(const Config& requested, const PlanRequest& request) {
  const CaseData data = describe_case(requested);
  const Resources resources = described_resources(data.config, request);
  PlanReport report{requested, request.ranks};
  report.problem = data.problem;
  report.strategy = resolve_strategy(data.config.request, data.problem, resources);
  report.config = data.config;
  report.config.request = resolved_request(data.config.request, data.problem, report.strategy);
  report.ranks_per_node = ranks_per_node(request);
  report.nodes = resources.topology.node_of_rank.back() + 1;
  report.local_field_bytes =
      input_box(data.problem, report.strategy, 0).count() * data.problem.input_element().bytes();
  report.machine = request.machine;
  survey_ranks(report, resources.topology, request.rank);
  if (report.machine) report.demands = memory_demands(report.memory, report.ranks_per_node, *report.machine);
  return report;
}

// Doubles the nodes, starting near where an even spread of the memory would do.
std::optional<int> find_ranks_that_fit(const PlanReport& report, PlanRequest request) {
  constexpr int most_tries = 4;
  Config config = report.requested;
  config.request.pdims = {};
  Index factor = 2;
  for (const Demand& demand : report.demands) {
    const auto excess = static_cast<std::uint64_t>(demand.needed_bytes / demand.available_bytes);
    factor = std::max(factor, static_cast<Index>(std::bit_floor(excess)));
  }
  // More ranks on one CPU node bring no more memory.
  const bool spare_cores = report.machine->device == DeviceKind::cpu && !request.ranks_per_node;
  const int start = spare_cores ? std::max(report.ranks, report.machine->units_per_node) : report.ranks;
  for (int tries = 0; tries < most_tries && factor <= most_planned_ranks / start; tries++, factor *= 2) {
    request.ranks = static_cast<int>(start * factor);
    if (report_as_asked(config, request).fits()) return request.ranks;
  }
  return std::nullopt;
}

}  // namespace

Resources described_resources(const Config& config, const PlanRequest& request) {
  const int per_node = ranks_per_node(request);
  Resources resources{block_topology(request.ranks, per_node)};
  if (!request.machine) {
    const bool wants_gpu = config.request.device == DeviceKind::gpu ||
                           config.request.backend == Backend::nccl ||
                           config.request.between_nodes == Carrier::nccl;
    if (!wants_gpu) resources.gpu_unusable_reason = "none was asked for";
    return resources;
  }
  const MachineModel& machine = *request.machine;
  if (machine.device == DeviceKind::cpu) {
    resources.gpu_unusable_reason =
        "the machine " + machine.name + " has none. Name one with GPUs in --machine";
    resources.threads = std::max(machine.units_per_node / per_node, 1);
  } else if (config.request.device == DeviceKind::cpu) {
    throw MachineError(
        "device: \"cpu\" can't be costed on " + machine.name +
        ", which describes only its GPUs. Name a machine with \"cores_per_node\" in --machine");
  }
  resources.machine = [machine](DeviceKind /*device*/) { return machine; };
  resources.fits = [machine, per_node](const Footprint& memory, DeviceKind /*device*/) {
    return std::ranges::all_of(memory_demands(memory, per_node, machine), &Demand::fits);
  };
  resources.cuda_aware_mpi = machine.cuda_aware_mpi;
  resources.shared_gpu = machine.device == DeviceKind::gpu && per_node > machine.units_per_node;
  return resources;
}

bool PlanReport::fits() const {
  return std::all_of(demands.begin(), demands.end(), [](const Demand& demand) { return demand.fits(); });
}

PlanReport report_plan(const Config& requested, const PlanRequest& request) {
  PlanReport report = report_as_asked(requested, request);
  if (!report.fits()) report.ranks_that_fit = find_ranks_that_fit(report, request);
  return report;
}

}  // namespace fftbench
