#include "mpi/message_transport.h"

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include "mpi/waiting.h"
#include "system/node_resources.h"

namespace fftbench {

// Cray's MPICH has the macros of MPICH too, but a switch of its own. MPICH 3.4 fails an
// assertion in MPIX_Query_cuda_support.
bool mpi_is_cuda_aware() {
#if defined(CRAY_MPICH_VERSION)
  return environment_text("MPICH_GPU_SUPPORT_ENABLED") == "1";
#elif defined(MPIX_GPU_SUPPORT_CUDA)
  int supported = 0;
  return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported) == MPI_SUCCESS && supported != 0;
#elif defined(MPIX_CUDA_AWARE_SUPPORT)
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

void MessageTransport::progress() {
  if (under_way_ == 0) return;
  // No message has this tag, so the probe only turns MPI's progress engine.
  constexpr int unused_tag = 1000;
  int found = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, unused_tag, world_.handle(), &found, MPI_STATUS_IGNORE);
}

void MessageTransfer::start(const Call& call) {
  post(call.memory, requests_);
  if (!requests_.empty()) transport_.under_way_++;
}

void MessageTransfer::wait(const Call& /*call*/) {
  if (requests_.empty()) return;
  wait_all(name(), requests_);
  transport_.under_way_--;
}

}  // namespace fftbench
