// The command as a caller of the library: a plan, with arrays for it. Its times, checks and planted faults so
// cover what users run.
#pragma once

#include "bench/measure/arrays.h"
#include "engine/caller_plan.h"
#include "engine/memory_check.h"

namespace fftbench {

struct PhaseTimes {
  std::vector<double> phase_s;  // As Plan::forward_phases or inverse_phases.
  double compute_s = 0;         // In transforms and copies.
  double wait_s = 0;            // In exchanges and fences.
};

class CalledPlan : Immovable {
 public:
  // Collective, as is destruction. The caller has required the memory that the plan estimates, with `extra`:
  // asking a library about the work area of a hopeless size can itself take long.
  CalledPlan(Choice choice, Job& job, Arrays arrays = Arrays::shared, const ExtraMemory& extra = {});

  const Problem& problem() const { return plan_.choice().problem; }
  const Plan& plan() const { return plan_.choice().plan; }
  Device& device() const { return plan_.device(); }

  // The blocks as they lie in `memory`. The result is the output without any halos.
  const View& input() const { return input_; }
  const View& output() const { return output_; }
  View result() const { return has_halos() ? output_.clip(input_.box) : output_; }
  bool has_halos() const { return problem().workload == Workload::halo && !problem().halo_adds; }
  const Memory& memory() const { return memory_; }

  // These are collective, and return when the device is idle. `forward` is the whole workload.
  void set_kernel(const Source& kernel);
  void run(ProgramId program, bool adjoint = false);
  PhaseTimes run_by_phase(ProgramId program);  // It waits for the device after each step, to time it.

  // For a planted fault. What it takes counts as the step's.
  StepHook after_step;

  // Fills the arrays and the workspace with NaN.
  void wipe();
  void wipe(const View& view);

  // Fills a view from a source: directly on the CPU, in bounded pieces on a GPU.
  void fill(const View& view, const Source& source);

  // The view's values on the host, in rows: its own memory where that will do, else a copy in `spare`.
  HostBlock read(const View& view, std::vector<std::byte>& spare);

  // Stores a block, such as a changed one from `read`, in the view.
  void write(const HostBlock& block, const View& view);

  // Local. Whether every ghost cell of the command's own still is as `wipe` left it. It wipes the blocks.
  bool has_kept_ghost_cells();

  // This rank's arrays, workspace and work area as announced; what they and the device's tables really hold
  // where the rank computes; and that in pinned memory.
  Index planned_bytes() const { return plan_.footprint().planned_bytes(); }
  Index held_bytes() const;
  Index held_staging_bytes() const;

 private:
  void allocate_arrays();
  void call(ProgramId program, const CallOptions& options);
  void wipe(const Memory& memory, int role, const Buffer& buffer);
  void move_strided(const HostBlock& block, const View& view, bool stores);

  CallerPlan plan_;
  Arrays arrays_;
  View input_;
  View output_;
  std::array<Buffer, caller_roles.size()> buffers_;
  Memory memory_;
};

}  // namespace fftbench
