#include "plan/plan.h"

#include <fmt/core.h>

#include "plan/caller_steps.h"
#include "plan/callers_grid.h"
#include "plan/defaults.h"
#include "plan/halo_steps.h"
#include "plan/message_routes.h"
#include "plan/trip_steps.h"
#include "plan/wire.h"
#include "support/error.h"

namespace fftbench {
namespace {

void check_engines(const Problem& problem, const Strategy& strategy) {
  if (!problem.has_transform()) return;
  for (const int dim : problem.axes) {
    if (strategy.engines[dim] == Engine::native && !native_supports(problem, strategy.device, dim)) {
      throw InputError(
          fmt::format(R"(engine: "native" has no GPU kernel for length {}; use "auto" or "vendor")",
                      pass_length(problem, dim)));
    }
  }
}

std::vector<Buffer> empty_buffers(const Problem& problem) {
  std::vector<Buffer> buffers(role_count);
  buffers[input_buffer].name = problem.in_place ? "field" : "input";
  buffers[output_buffer].name = "output";
  buffers[work_buffer].name = "work";
  buffers[factor_buffer].name = problem.workload == Workload::convolve ? "kernel spectrum" : "factor";
  buffers[chunk_buffer].name = "chunk";
  buffers[ring_buffer].name = "messages";
  buffers[early_buffer].name = "early";
  buffers[landing_buffer].name = "landing";
  buffers[packing_buffer].name = "packing";
  buffers[wire_buffer].name = "wire";
  buffers[outbox_buffer].name = "outbox";
  buffers[inbox_buffer].name = "inbox";
  buffers[kernel_buffer].name = "kernel";
  buffers[field_buffer].name = "field on the grid";
  buffers[result_buffer].name = "result on the grid";
  buffers[branch_buffer].name = "branch";
  buffers[spare_buffer].name = "spare";
  buffers[spill_buffer].name = "spill";
  buffers[gather_buffer].name = "rows";
  buffers[staging_buffer] = {"staging", 0, Space::pinned};
  return buffers;
}

void add_steps(ProgramId program, const Chains& chains, ProgramBuilder& builder) {
  if (builder.problem.workload == Workload::halo) return add_halo_steps(builder);
  if (program == ProgramId::setup) {
    if (chains.setup.empty()) return add_multiplier_steps(*chains.middle, builder);
    add_kernel_steps(chains.setup.front().from, builder);
    return add_chain_steps(chains.setup, builder);
  }
  const bool is_forward = program == ProgramId::forward;
  const Chain& chain = is_forward ? chains.forward : chains.inverse;
  const Array& source = is_forward ? chains.ends.input : chains.ends.output;
  const Array& result = is_forward ? chains.ends.output : chains.ends.input;
  chain.empty() ? add_reshape(source, result, builder) : add_steps_between(source, chain, result, builder);
}

void place_green(Array factor, const Problem& problem, Plan& plan) {
  const Index count = problem.workload == Workload::gradient ? std::ssize(problem.axes) : 1;
  for (; factor.component < count; factor.component++) plan.green.push_back(factor.view(plan.rank));
  plan.buffers[factor_buffer].reserve(count * factor.bytes(plan.rank));
}

// With each message straight from its sender to its receiver.
Plan direct_plan(const Problem& problem, const Chains& chains, const Strategy& strategy,
                 const Topology& topology, int rank, std::optional<ProgramId> only) {
  Plan plan{rank, empty_buffers(problem)};
  const bool is_halo = problem.workload == Workload::halo;
  plan.input = is_halo ? halo_view(problem, strategy.grid, true, rank) : chains.ends.input.view(rank);
  plan.output = is_halo ? halo_view(problem, strategy.grid, false, rank) : chains.ends.output.view(rank);
  if (!chains.setup.empty()) plan.kernel = kernel_view(chains.setup.front().from, problem, rank);
  if (problem.workload == Workload::multiply) plan.kernel = multiplier_view(*chains.middle, problem, rank);
  if (problem.open) place_green(*chains.middle->factor, problem, plan);
  for (const ProgramId program : {ProgramId::setup, ProgramId::forward, ProgramId::inverse}) {
    if (!has_program(problem, program) || only.value_or(program) != program) continue;
    ProgramBuilder builder(problem, strategy, topology, plan);
    add_steps(program, chains, builder);
    *plan.programs()[static_cast<int>(program)] = std::move(builder.steps);
    if (program == ProgramId::forward) plan.forward_phases = std::move(builder.phases);
    if (program == ProgramId::inverse) plan.inverse_phases = std::move(builder.phases);
  }
  if (problem.codes_messages()) code_messages(plan, problem);
  return plan;
}

}  // namespace

bool has_program(const Problem& problem, ProgramId program) {
  if (program == ProgramId::setup) return problem.has_kernel();
  return problem.has_spectrum() || (program == ProgramId::inverse) == problem.adjoint;
}

Plan make_plan(const Problem& asked, const Strategy& strategy, const Topology& topology, int rank,
               std::optional<ProgramId> only) {
  const Problem problem = on_grid(asked, strategy);
  check_engines(problem, strategy);
  const Chains chains =
      problem.workload == Workload::halo ? Chains{} : make_chains(problem, strategy, topology);
  const auto plan_of = [&](int planned) {
    return direct_plan(problem, chains, strategy, topology, planned, only);
  };
  Plan plan = plan_of(rank);
  if (!sends_messages(strategy, topology)) return plan;
  if (strategy.backend == Backend::peer && strategy.combine) combine_messages(plan, topology, plan_of);
  if (strategy.staged) stage_messages(plan);
  if (strategy.carrier() == Carrier::mpi) cut_long_messages(plan, strategy.message_limit_bytes);
  return plan;
}

}  // namespace fftbench
