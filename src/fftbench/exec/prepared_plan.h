// The one step interpreter. It holds no buffer and no stream: each call brings them.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "exec/device.h"
#include "exec/transport.h"

namespace fftbench {

// Runs local work, and makes every rank throw if any did.
using Together = std::function<void(const std::function<void()>&)>;

// Told of each step once the device has finished it, with the time that it took.
using StepHook = std::function<void(const Step& step, double seconds)>;

// The work area that the plan needs on this device.
Index scratch_bytes(const Plan& plan, Device& device);

// Collective. The buffers, and last of all the plan's work area.
Memory allocate_memory(std::vector<Buffer> buffers, const Plan& plan, Device& device,
                       const Together& together);

class PreparedPlan : Immovable {
 public:
  // Collective. The first three must outlive it. Steps may be timed on `trial`, which they overwrite.
  PreparedPlan(const Plan& plan, Device& device, Transport& transport, const Memory& trial,
               const Together& together);

  // Collective, and allocates nothing. On a GPU the result is ready in the order of the call's stream; the
  // host waits for the GPU only where MPI carries data, or for the hook.
  void enqueue(ProgramId id, const Call& call, const StepHook& after_step = {});

 private:
  struct PreparedProgram {
    const Program* steps = nullptr;
    std::vector<std::unique_ptr<Task>> tasks;          // By step; null unless it is local.
    std::vector<std::unique_ptr<Transfer>> transfers;  // By exchange id.
    std::unique_ptr<Task> combined;
  };

  PreparedProgram prepare(const Program& program, const Memory& trial, const Together& together);
  void carry_out(const PreparedProgram& program, std::size_t index, const Call& call);

  Device& device_;
  Transport& transport_;
  std::vector<PreparedProgram> programs_;  // By id.
};

}  // namespace fftbench
