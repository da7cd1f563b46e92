#include "mpi/message_transport.h"

#include "mpi/waiting.h"

namespace fftbench {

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
