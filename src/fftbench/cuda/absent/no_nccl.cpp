// The substitute for the NCCL transport, in a CUDA build without NCCL.
#include "cuda/gpu.h"
#include "cuda/nccl_version.h"
#include "support/error.h"

namespace fftbench {

std::string nccl_version() { return ""; }

std::string nccl_unusable_reason(const Communicator& /*world*/) {
  return "this build has no NCCL; load it and configure again, with -DNCCL_ROOT=DIR if CMake doesn't find it";
}

std::shared_ptr<NcclCommunicator> start_nccl(const Communicator& world) {
  throw MachineError(nccl_unusable_reason(world));
}

std::unique_ptr<Transport> make_nccl_transport(const Communicator& world,
                                               const std::shared_ptr<NcclCommunicator>& /*nccl*/) {
  throw MachineError(nccl_unusable_reason(world));
}

}  // namespace fftbench
