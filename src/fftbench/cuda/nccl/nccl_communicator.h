// An owned NCCL communicator, which all plans of a job share: making one takes seconds and gigabytes, and two
// that work at once can deadlock. Every rank must start the same exchanges in the same order.
#pragma once

#include <nccl.h>

#include <mutex>

#include "cuda/runtime.h"
#include "support/immovable.h"

namespace fftbench {

inline constexpr LateLibrary nccl_library{"libnccl", NCCL_MAJOR};

FFTBENCH_LATE_CALL(nccl_library, ncclCommAbort);
FFTBENCH_LATE_CALL(nccl_library, ncclCommDestroy);
FFTBENCH_LATE_CALL(nccl_library, ncclCommGetAsyncError);
FFTBENCH_LATE_CALL(nccl_library, ncclCommInitRank);
FFTBENCH_LATE_CALL(nccl_library, ncclGetErrorString);
FFTBENCH_LATE_CALL(nccl_library, ncclGetUniqueId);
FFTBENCH_LATE_CALL(nccl_library, ncclGetVersion);
FFTBENCH_LATE_CALL(nccl_library, ncclGroupEnd);
FFTBENCH_LATE_CALL(nccl_library, ncclGroupStart);
FFTBENCH_LATE_CALL(nccl_library, ncclRecv);
FFTBENCH_LATE_CALL(nccl_library, ncclSend);

class Communicator;

// After a failure it aborts, since its kernels would wait for ever, and from then on throws MachineError.
class NcclCommunicator : Immovable {
 public:
  explicit NcclCommunicator(const Communicator& world);
  ~NcclCommunicator();

  // All its work goes here, so that it runs in the order in which it was started.
  cudaStream_t stream() const { return stream_.get(); }

  // `add` makes the sends and receives of one group.
  template <class Add>
  void enqueue_group(Add&& add) {
    const std::scoped_lock lock(mutex_);
    require_handle();
    check(ncclGroupStart(), "start an exchange");
    const ncclResult_t status = add(handle_);
    const ncclResult_t end = ncclGroupEnd();  // After an error too, as NCCL requires.
    check(status == ncclSuccess ? end : status, "start an exchange");
  }

  void check_health();

 private:
  void require_handle() const;
  void check(ncclResult_t status, const char* action);

  std::mutex mutex_;  // One plan may wait for its work while another starts some.
  Stream stream_;
  ncclComm_t handle_ = nullptr;
};

}  // namespace fftbench
