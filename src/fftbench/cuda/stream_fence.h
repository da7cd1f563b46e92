// A barrier among the GPUs of a node, in the order of their streams.
//
// Each rank's stream writes a count into its neighbours' memory, and waits until theirs have written as much
// into its own. The GPU's front end does both, so no host waits and no kernel spins, and ranks may share a
// GPU.
#pragma once

#include <vector>

#include "cuda/driver.h"
#include "cuda/gpu.h"
#include "cuda/runtime.h"

namespace fftbench {

class StreamFence {
 public:
  // Collective within the node, as is destruction. Throws MachineError on every rank.
  explicit StreamFence(const GpuContext& context);

  // A fence is one of each.
  void signal(cudaStream_t stream);
  void await(cudaStream_t stream);

  // Whether all neighbours' signals have arrived, as the host sees it. It can't hang, as `await` would.
  bool has_all_signals(cudaStream_t stream) const;

 private:
  std::unique_ptr<Allocation> counts_;  // One for each rank of the node, on each of them.
  int rank_;
  std::vector<CUstreamBatchMemOpParams> writes_;
  std::vector<CUstreamBatchMemOpParams> waits_;
  cuuint32_t count_ = 0;
};

}  // namespace fftbench
