#include "cuda/nccl/nccl_communicator.h"

#include <fmt/core.h>

#include <cstring>
#include <exception>
#include <utility>

#include "cuda/nccl_version.h"
#include "mpi/communicator.h"
#include "mpi/waiting.h"
#include "support/error.h"

namespace fftbench {

std::string nccl_version() {
  int code = 0;
  ncclGetVersion(&code);
  return fmt::format("{}.{}.{}", code / 10000, code / 100 % 100, code % 100);
}

NcclCommunicator::NcclCommunicator(const Communicator& world) {
  ncclUniqueId id{};
  world.together([&] {
    // Urgent, so that its kernels start as soon as a transform's blocks make room.
    stream_ = make_stream(true);
    if (world.is_root()) check(ncclGetUniqueId(&id), "start");
  });
  std::string text(reinterpret_cast<const char*>(&id), sizeof id);
  world.broadcast(text);
  std::memcpy(&id, text.data(), sizeof id);
  world.together([&] {
    const Waiting waiting("NCCL to connect the ranks");
    ncclComm_t made = nullptr;
    check(ncclCommInitRank(&made, world.size(), id, world.rank()), "connect the ranks");
    handle_ = made;
  });
}

NcclCommunicator::~NcclCommunicator() {
  if (handle_ == nullptr) return;
  const Waiting waiting("NCCL to disconnect the ranks");
  if (std::uncaught_exceptions() > 0) {
    ncclCommAbort(handle_);
  } else {
    ncclCommDestroy(handle_);
  }
}

void NcclCommunicator::require_handle() const {
  if (handle_ == nullptr) throw MachineError("NCCL has failed earlier in this job; choose another backend");
}

void NcclCommunicator::check(ncclResult_t status, const char* action) {
  if (status == ncclSuccess) return;
  const std::string message =
      fmt::format("NCCL failed to {}: {}; NCCL_DEBUG=WARN shows why, or choose another backend", action,
                  ncclGetErrorString(status));
  if (handle_ != nullptr) {
    const Waiting waiting("NCCL to give up after an error");
    ncclCommAbort(std::exchange(handle_, nullptr));
  }
  throw MachineError(message);
}

void NcclCommunicator::check_health() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return;
  require_handle();
  ncclResult_t status = ncclSuccess;
  check(ncclCommGetAsyncError(handle_, &status), "tell its state");
  if (status != ncclInProgress) check(status, "deliver a message");
}

}  // namespace fftbench
