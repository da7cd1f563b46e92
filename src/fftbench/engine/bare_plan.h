// Steps on buffers of their own, for timing bare messages.
#pragma once

#include "engine/hardware.h"
#include "engine/memory_check.h"

namespace fftbench {

// Every member is collective. The job must outlive it.
class BarePlan : Immovable {
 public:
  // Throws MachineError, which speaks of `problem`, unless there is room.
  BarePlan(Plan plan, const Problem& problem, const Strategy& strategy, Job& job) : plan_(std::move(plan)) {
    require_memory(memory_need(footprint(plan_, strategy), strategy.device), problem, job);
    const Hardware& hardware = hardware_.emplace(strategy, job, job.communicators());
    hardware.transport->connect(plan_);
    memory_ = allocate_memory(plan_.buffers, plan_, *hardware.device, hardware.together);
    prepared_.emplace(plan_, *hardware.device, *hardware.transport, memory_, hardware.together);
  }

  // Returns when the device is idle.
  void run(ProgramId id) {
    Device& device = *hardware_->device;
    prepared_->enqueue(id, {memory_, device.own_stream()});
    device.synchronize(device.own_stream());
  }

 private:
  Plan plan_;
  std::optional<Hardware> hardware_;
  Memory memory_;
  std::optional<PreparedPlan> prepared_;
};

}  // namespace fftbench
