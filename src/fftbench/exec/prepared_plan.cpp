#include "exec/prepared_plan.h"

#include <algorithm>

#include "support/clock.h"
#include "support/error.h"

namespace fftbench {

Index scratch_bytes(const Plan& plan, Device& device) {
  Index bytes = 0;
  for (const Program* program : plan.programs()) {
    for (const Step& step : *program) {
      if (const auto* work = std::get_if<Transform>(&step.work)) {
        bytes = std::max(bytes, device.scratch_bytes(*work));
      }
    }
  }
  return bytes;
}

Memory allocate_memory(std::vector<Buffer> buffers, const Plan& plan, Device& device,
                       const Together& together) {
  together([&] {
    buffers.push_back({"scratch", scratch_bytes(plan, device)});
    device.reserve(buffers);
  });
  Memory memory;
  for (const Buffer& buffer : buffers) together([&] { memory.buffers.push_back(device.allocate(buffer)); });
  memory.scratch = memory.buffers.back()->base(plan.rank);
  memory.scratch_bytes = buffers.back().bytes;
  return memory;
}

PreparedPlan::PreparedPlan(const Plan& plan, Device& device, Transport& transport, const Memory& trial,
                           const Together& together)
    : device_(device), transport_(transport) {
  together([&] { device_.anticipate(plan); });
  for (const Program* program : plan.programs()) programs_.push_back(prepare(*program, trial, together));
}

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

void PreparedPlan::enqueue(ProgramId id, const Call& call, const StepHook& after_step) {
  const PreparedProgram& program = programs_[static_cast<int>(id)];
  try {
    if (program.combined && !after_step) return program.combined->run(call);
    for (std::size_t index = 0; index < program.steps->size(); index++) {
      const Stopwatch watch;
      carry_out(program, index, call);
      if (!after_step) continue;
      device_.synchronize(call.stream);
      after_step((*program.steps)[index], watch.seconds());
    }
  } catch (const MachineError&) {
    // A kernel's fault shows in whichever call comes next, so the device may know the real cause.
    device_.check_health(call.stream);
    throw;
  }
}

}  // namespace fftbench
