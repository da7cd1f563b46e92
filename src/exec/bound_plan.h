// The one step interpreter: a plan with its memory allocated and its steps prepared.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "exec/device.h"
#include "exec/transport.h"

namespace fftbench {

enum class Stage { setup, forward, inverse };

struct PhaseTimes {
  std::vector<double> phase_s;  // As Plan::forward_phases or inverse_phases.
  double compute_s = 0;         // In transforms and copies.
  double wait_s = 0;            // In exchanges and fences.
};

// The work area that the plan needs on this device.
Index scratch_bytes(const Plan& plan, Device& device);

// Runs local work, and makes every rank throw if any did.
using Together = std::function<void(const std::function<void()>&)>;

class BoundPlan : Immovable {
 public:
  // Collective, as is destruction. The device and the transport must outlive it.
  BoundPlan(Plan plan, Device& device, Transport& transport, const Together& together);
  ~BoundPlan();

  const Plan& plan() const { return plan_; }
  const Memory& memory() const { return memory_; }

  // Collective. Returns when the device is idle, and allocates nothing.
  void run(Stage stage);

  // The same, but waits for the device after each step, to time it.
  PhaseTimes run_by_phase(Stage stage);

  // Fills a view from a source: directly on the CPU, in bounded pieces on a GPU.
  void fill(const View& view, const Source& source);

  // The view's values on the host: its own memory on the CPU, else a copy in `spare`.
  HostBlock read(const View& view, std::vector<std::byte>& spare);

  // Stores a block, such as a changed one from `read`, in the view.
  void write(const HostBlock& block, const View& view);

  // What the allocations and the device's tables really hold where the rank computes, and in pinned memory.
  Index held_bytes() const;
  Index held_staging_bytes() const;

 private:
  struct BoundProgram;

  std::unique_ptr<BoundProgram> bind(const Program& program, const Together& together);
  void carry_out(const BoundProgram& program, std::size_t index);

  Plan plan_;
  Device& device_;
  Transport& transport_;
  Memory memory_;
  std::unique_ptr<Allocation> scratch_;
  std::vector<std::unique_ptr<BoundProgram>> programs_;  // By stage.
};

}  // namespace fftbench
