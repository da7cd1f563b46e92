#include "mpi/message_transport.h"

#include <atomic>

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include "mpi/launcher.h"
#include "mpi/limits.h"
#include "mpi/watchdog.h"

namespace fftbench {

// Within a node, Open MPI copies a contiguous message once, by a system call, and a strided one twice,
// through the cache; the call pays for itself from about 128 KiB. On a GPU each block of a datatype is a copy
// of its own.
ParcelRules host_parcel_rules() { return {message_limit_bytes(), Index{128} << 10}; }
ParcelRules gpu_parcel_rules() { return {message_limit_bytes(), Index{16} << 10}; }

bool mpi_is_cuda_aware() {
#if (defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA)
  return MPIX_Query_cuda_support() == 1;
#elif defined(CRAY_MPICH_VERSION)
  return environment_text("MPICH_GPU_SUPPORT_ENABLED") == "1";
#else
  return false;
#endif
}

void MessageTransport::fence() {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  node_.barrier("the node's fence");
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

void MessageTransport::progress() {
  report_progress();
  if (under_way_ == 0) return;
  // No message has this tag, so the probe only turns MPI's progress engine.
  constexpr int unused_tag = 1000;
  int found = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, unused_tag, world_.handle(), &found, MPI_STATUS_IGNORE);
}

void MessageTransfer::start() {
  post(requests_);
  if (!requests_.empty()) transport_.under_way_++;
}

void MessageTransfer::wait() {
  if (requests_.empty()) return;
  wait_all(name(), requests_);
  transport_.under_way_--;
}

}  // namespace fftbench
