// Makes the real MPI seem to span several nodes, and to take device pointers.
#include <mpi.h>

#include <cstdio>
#include <cstdlib>

#include "gpu/fake_cuda/fake.h"

using namespace fftbench;

namespace {

bool is_cuda_aware() { return fake::is_set("FAKE_MPI_CUDA_AWARE"); }

bool says_cuda_aware() {
  return fake::is_set("FAKE_MPI_CLAIMS_CUDA") || (is_cuda_aware() && !fake::is_set("FAKE_MPI_SILENT"));
}

void take(const void* buffer) {
  if (is_cuda_aware()) fake::hand_to_mpi(buffer);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  fake::trace("MPI_Init_thread");
  return PMPI_Init_thread(argc, argv, required, provided);
}

int MPI_Comm_split_type(MPI_Comm comm, int, int key, MPI_Info, MPI_Comm* node) {
  return PMPI_Comm_split(comm, fake::node_number(), key, node);
}

#ifdef MPIX_GPU_SUPPORT_CUDA
int MPIX_GPU_query_support(int, int* supported) {
  *supported = says_cuda_aware();
  return MPI_SUCCESS;
}
#else
int MPIX_Query_cuda_support() { return says_cuda_aware(); }
#endif

// The real switch for CUDA is off, or may be.
int MPI_T_cvar_get_index(const char* name, int* index) {
  return is_cuda_aware() ? MPI_T_ERR_INVALID_NAME : PMPI_T_cvar_get_index(name, index);
}

int MPI_Get_library_version(char* version, int* length) {
  const char* name = std::getenv("FAKE_MPI_VERSION");
  if (name == nullptr) return PMPI_Get_library_version(version, length);
  *length = std::snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "%s", name);
  return MPI_SUCCESS;
}

int MPI_Isend(const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  take(data);
  if (!fake::is_set("FAKE_NCCL_SOCKETS")) fake::cross_network(count, 50);
  return PMPI_Isend(data, count, type, peer, tag, comm, request);
}

int MPI_Irecv(void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  take(data);
  return PMPI_Irecv(data, count, type, peer, tag, comm, request);
}

int MPI_Alltoallv(const void* from, const int* from_counts, const int* from_places, MPI_Datatype from_type,
                  void* to, const int* to_counts, const int* to_places, MPI_Datatype to_type, MPI_Comm comm) {
  take(from);
  take(to);
  return PMPI_Alltoallv(from, from_counts, from_places, from_type, to, to_counts, to_places, to_type, comm);
}

int MPI_Ialltoallv(const void* from, const int* from_counts, const int* from_places, MPI_Datatype from_type,
                   void* to, const int* to_counts, const int* to_places, MPI_Datatype to_type, MPI_Comm comm,
                   MPI_Request* request) {
#ifdef OPEN_MPI
  if (fake::is_on_device(from, 1) || fake::is_on_device(to, 1))
    return fake::refuse(MPI_ERR_BUFFER, "device pointers in a nonblocking collective call of Open MPI");
#endif
  take(from);
  take(to);
  return PMPI_Ialltoallv(from, from_counts, from_places, from_type, to, to_counts, to_places, to_type, comm,
                         request);
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
