#include "plan/plan.h"

#include <fmt/core.h>

#include "plan/bounce.h"
#include "plan/defaults.h"
#include "plan/halo_steps.h"
#include "plan/trip_steps.h"
#include "support/error.h"

namespace fftbench {
namespace {

void check_engines(const Problem& problem, const Strategy& strategy) {
  if (problem.workload == Workload::halo || problem.workload == Workload::transpose) return;
  for (const int dim : problem.axes) {
    if (strategy.engines[dim] == Engine::native && !native_supports(problem, strategy.device, dim)) {
      throw InputError(
          fmt::format(R"(engine: "native" has no {} kernel for length {}; use "auto" or "vendor")",
                      strategy.device == DeviceKind::gpu ? "GPU" : "CPU", pass_length(problem, dim)));
    }
  }
}

std::vector<Buffer> empty_buffers(const Problem& problem, const Strategy& strategy) {
  std::vector<Buffer> buffers(buffer_count);
  buffers[input_buffer].name = problem.in_place ? "field" : "input";
  buffers[output_buffer].name = "output";
  buffers[work_buffer].name = "work";
  buffers[ring_buffer].name = "messages";
  buffers[factor_buffer].name = "kernel spectrum";
  const bool staged = strategy.staged && strategy.device == DeviceKind::gpu;
  buffers[bounce_buffer] = {staged ? "staging" : "packing", 0, staged ? Space::pinned : Space::local};
  return buffers;
}

}  // namespace

Plan make_plan(const Problem& problem, const Strategy& strategy, const Topology& topology, int rank) {
  check_engines(problem, strategy);
  Plan plan{rank, empty_buffers(problem, strategy)};
  ProgramBuilder setup{problem, strategy, topology, rank, plan.buffers};
  ProgramBuilder forward = setup;
  ProgramBuilder inverse = setup;
  if (problem.workload == Workload::halo) {
    add_halo_steps(plan, forward);
  } else {
    const Chains chains = make_chains(problem, strategy);
    plan.input = chains.forward.front().from.view(rank);
    plan.output = chains.forward.back().to.view(rank);
    add_chain_steps(chains.setup, setup);
    add_chain_steps(chains.forward, forward);
    add_chain_steps(chains.inverse, inverse);
  }
  for (ProgramBuilder* builder : {&setup, &forward, &inverse}) bounce_messages(*builder);
  plan.setup = std::move(setup.steps);
  plan.forward = std::move(forward.steps);
  plan.inverse = std::move(inverse.steps);
  plan.forward_phases = std::move(forward.phases);
  plan.inverse_phases = std::move(inverse.phases);
  return plan;
}

}  // namespace fftbench
