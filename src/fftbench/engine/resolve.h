// What "auto" means for a case on given resources. Nothing here uses MPI, a GPU or a clock, so `plan` can ask
// about any job, and ranks that pass equal arguments get equal answers.
#pragma once

#include <functional>
#include <string>

#include "config/request.h"
#include "model/rating.h"

namespace fftbench {

// What a job offers. As it stands: any backend, one thread, CUDA-aware MPI, and a GPU.
struct Resources {
  Topology topology;
  std::string gpu_unusable_reason;  // Empty if every rank has one.
  // Why the machine can't use a backend on a device, or empty. It is asked only where the answer matters.
  std::function<std::string(Backend, DeviceKind)> backend_unusable_reason = [](Backend, DeviceKind) {
    return std::string();
  };
  // For the cost model. If it is unset, a usual machine of this topology stands in.
  std::function<MachineModel(DeviceKind)> machine;
  // Whether there is room for ranks that all need this.
  std::function<bool(const Footprint&, DeviceKind)> fits = [](const Footprint&, DeviceKind) { return true; };
  // Why NCCL is far slower than MPI between the nodes, or empty. It is asked only if NCCL might be used
  // there.
  std::function<std::string()> nccl_lag = [] { return std::string(); };
  bool gpu_is_broken = false;  // Some rank's is there, but fails.
  bool cuda_aware_mpi = true;
  bool has_fftw = true;
  bool shared_gpu = false;
  int threads = 1;  // That each rank can run without sharing a core.
};

// Of the strategies that the request leaves open, the one that is predicted to be fastest among those that
// fit. Throws InputError for explicit values that contradict each other, the problem or the rank count, and
// MachineError for those that the resources lack. `problem` is from describe_request.
Strategy resolve_strategy(const Request& request, const Problem& problem, const Resources& resources);

// All that it would choose among, with their predicted times.
std::vector<RatedStrategy> rate_open_strategies(const Request& request, const Problem& problem,
                                                const Resources& resources);

// With the strategy's choices in place of its autos.
Request resolved_request(Request request, const Problem& problem, const Strategy& strategy);

// The grid that `pdims` fixes, if it fixes any entry. Both throw InputError for another count of ranks.
std::optional<Grid> fixed_grid(const Request& request, int ranks);
void check_bricks(const Request& request, const Problem& problem, int ranks);

}  // namespace fftbench
