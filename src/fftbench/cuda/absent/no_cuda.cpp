// The substitute for everything in gpu.h, in a build without CUDA.
#include "cuda/gpu.h"
#include "support/error.h"

namespace fftbench {
namespace {

constexpr const char* reason =
    "this build has no CUDA; load the CUDA toolkit (12 or later) and configure with -DFFTBENCH_CUDA=ON";

}  // namespace

GpuInfo select_gpu(std::optional<int> /*node_rank*/) { return {.unusable_reason = reason}; }

int current_gpu() { throw MachineError(reason); }

OnGpu::OnGpu(std::optional<int> /*ordinal*/) {}

OnGpu::~OnGpu() = default;

PointerHome home_of(const void* /*pointer*/) { return {}; }

bool is_capturing(StreamHandle /*stream*/) { return false; }

void make_stream_wait(StreamHandle /*waiter*/, StreamHandle /*first*/) { throw MachineError(reason); }

void StreamMark::set(StreamHandle /*stream*/) { throw MachineError(reason); }

void StreamMark::make_wait(StreamHandle /*waiter*/) const { throw MachineError(reason); }

std::shared_ptr<GpuArena> make_gpu_arena(bool /*shared_gpu*/) { throw MachineError(reason); }

Index gpu_free_bytes(const GpuArena* /*arena*/) { return 0; }

std::vector<std::pair<std::string, std::string>> gpu_library_versions() { return {}; }

std::string nccl_unusable_reason(const Communicator& /*world*/) { return reason; }

std::string gpu_peer_unusable_reason(const GpuContext& /*context*/) { return reason; }

std::unique_ptr<Device> make_gpu_device(const GpuContext& /*context*/, Planning /*planning*/) {
  throw MachineError(reason);
}

std::shared_ptr<NcclCommunicator> start_nccl(const Communicator& /*world*/) { throw MachineError(reason); }

std::unique_ptr<Transport> make_nccl_transport(const Communicator& /*world*/,
                                               const std::shared_ptr<NcclCommunicator>& /*nccl*/) {
  throw MachineError(reason);
}

std::unique_ptr<Transport> make_gpu_peer_transport(const GpuContext& /*context*/,
                                                   std::unique_ptr<Transport> /*between_nodes*/) {
  throw MachineError(reason);
}

}  // namespace fftbench
