// The substitute for everything in gpu.h, in a build without CUDA.
#include "cuda/gpu.h"
#include "support/error.h"

namespace fftbench {
namespace {

constexpr const char* reason =
    "this build has no CUDA; load the CUDA toolkit (12 or later) and configure with -DFFTBENCH_CUDA=ON";

}  // namespace

GpuInfo select_gpu(int /*node_rank*/) { return {.unusable_reason = reason}; }

Index gpu_free_bytes() { return 0; }

std::vector<std::pair<std::string, std::string>> gpu_library_versions() { return {}; }

std::string nccl_unusable_reason(const Communicator& /*world*/) { return reason; }

std::string gpu_peer_unusable_reason(const Communicator& /*node*/) { return reason; }

std::unique_ptr<Device> make_gpu_device(const Communicator& /*node*/, const std::vector<int>& /*node_ranks*/,
                                        Planning /*planning*/, int /*cores*/) {
  throw MachineError(reason);
}

std::unique_ptr<Transport> make_nccl_transport(const Communicator& /*world*/, Device& /*device*/,
                                               bool /*shared_gpu*/) {
  throw MachineError(reason);
}

std::unique_ptr<CufftBaseline> make_cufft_baseline(const Problem& /*problem*/) { throw MachineError(reason); }

}  // namespace fftbench
