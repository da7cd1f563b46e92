// Makes each message from rank 1 to rank 2 seem to take a second, by putting the receiver's clock forward.
#include <mpi.h>

#include <chrono>
#include <ctime>

namespace {
thread_local std::chrono::seconds ahead{0};
}

std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept {
  timespec real{};
  clock_gettime(CLOCK_MONOTONIC, &real);
  return time_point(seconds(real.tv_sec) + nanoseconds(real.tv_nsec) + ahead);
}

extern "C" int MPI_Irecv(void* buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
                         MPI_Request* request) {
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  if (rank == 2 && source == 1) ++ahead;
  return PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
}
