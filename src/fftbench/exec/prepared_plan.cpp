#include "exec/prepared_plan.h"

#include <algorithm>

#include "support/clock.h"
#include "support/error.h"

namespace fftbench {

PreparedPlan::PreparedPlan(const Plan& plan, Device& device, Transport& transport, const Memory& trial,
                           const Together& together)
    : plan_(plan), device_(device), transport_(transport) {
  together([&] { device_.anticipate(plan_); });
  for (const Program* program : plan_.programs()) programs_.push_back(prepare(*program, trial, together));
  device_.set_progress_hook([&transport] { transport.progress(); });
}

PreparedPlan::~PreparedPlan() { device_.set_progress_hook({}); }

PreparedPlan::PreparedProgram PreparedPlan::prepare(const Program& program, const Memory& trial,
                                                    const Together& together) {
  PreparedProgram prepared{&program};
  together([&] {
    std::vector<Task*> tasks;
    for (const Step& step : program) {
      prepared.tasks.push_back(is_local(step) ? device_.prepare(step, trial) : nullptr);
      tasks.push_back(prepared.tasks.back().get());
    }
    if (!program.empty() && std::ranges::all_of(program, is_local))
      prepared.combined = device_.combine(tasks);
  });
  together([&] {
    for (const Step& step : program) {
      if (const auto* exchange = std::get_if<Exchange>(&step.work))
        prepared.transfers.push_back(transport_.prepare(*exchange, step.name));
    }
  });
  return prepared;
}

void PreparedPlan::carry_out(const PreparedProgram& program, std::size_t index, const Call& call) {
  const Step& step = (*program.steps)[index];
  if (const auto* exchange = std::get_if<Exchange>(&step.work)) {
    Transfer& transfer = *program.transfers[exchange->id];
    if (!transfer.stream_ordered()) device_.synchronize(call.stream);
    transfer.start(call);
  } else if (const auto* await = std::get_if<Await>(&step.work)) {
    program.transfers[await->id]->wait(call);
  } else if (std::holds_alternative<Fence>(step.work)) {
    transport_.fence(call);
  } else {
    program.tasks[index]->run(call);
  }
}

void PreparedPlan::enqueue(Stage stage, const Call& call) {
  if (after_step) return static_cast<void>(run_by_phase(stage, call));
  const PreparedProgram& program = programs_[static_cast<int>(stage)];
  try {
    if (program.combined) return program.combined->run(call);
    for (std::size_t index = 0; index < program.steps->size(); index++) carry_out(program, index, call);
  } catch (const MachineError&) {
    // A kernel's fault shows in whichever call comes next, so the device may know the real cause.
    device_.check_health(call.stream);
    throw;
  }
}

PhaseTimes PreparedPlan::run_by_phase(Stage stage, const Call& call) {
  const PreparedProgram& program = programs_[static_cast<int>(stage)];
  const auto& names = stage == Stage::inverse ? plan_.inverse_phases : plan_.forward_phases;
  PhaseTimes times{std::vector<double>(names.size())};
  for (std::size_t index = 0; index < program.steps->size(); index++) {
    const Step& step = (*program.steps)[index];
    const Stopwatch watch;
    carry_out(program, index, call);
    device_.synchronize(call.stream);
    if (after_step) after_step(watch.seconds(), is_local(step));
    const double seconds = watch.seconds();
    (is_local(step) ? times.compute_s : times.wait_s) += seconds;
    const auto phase = std::ranges::find(names, step.name);
    if (phase != names.end()) times.phase_s[phase - names.begin()] += seconds;
  }
  return times;
}

}  // namespace fftbench
