// NCCL's sends and receives, through MPI.
#include <mpi.h>
#include <nccl.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "gpu/fake_cuda/fake.h"

using namespace fftbench;

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
// It is never deleted, since work on a stream may outlive it.
struct ncclComm {
  MPI_Comm messages = MPI_COMM_NULL;
  int ranks = 0;
  ncclResult_t health = ncclSuccess;
  bool aborted = false;
  std::map<int, void*> peer_buffers;
};

namespace {

constexpr char id_byte = 7;

struct Parcel {
  void* data;
  int peer;
  bool outgoing;
  std::vector<char> bytes;
};

struct Group {
  ncclComm_t comm = nullptr;
  cudaStream_t stream = nullptr;
  std::vector<Parcel> parcels;
  std::vector<MPI_Request> requests;
};

std::shared_ptr<Group> open_group;

// Two ranks may share a GPU only if they pose as different hosts.
bool has_a_duplicate_gpu(const ncclComm& comm) {
  const char* host = std::getenv("NCCL_HOSTID");
  const std::array<std::uint64_t, 2> own{std::hash<std::string>()(host == nullptr ? "" : host),
                                         static_cast<std::uint64_t>(fake::gpu_number())};
  std::vector all(comm.ranks, own);
  PMPI_Allgather(own.data(), 2, MPI_UINT64_T, all.data(), 2, MPI_UINT64_T, comm.messages);
  return std::set(all.begin(), all.end()).size() < all.size();
}

ncclResult_t add(const void* data, size_t count, ncclDataType_t type, int peer, bool outgoing,
                 ncclComm_t comm, cudaStream_t stream) {
  if (!open_group) return fake::refuse(ncclInvalidUsage, "a message outside a group, which may deadlock");
  if (type != ncclUint8 || peer < 0 || peer >= comm->ranks) return ncclInvalidArgument;
  if (!fake::is_on_device(data, count))
    return fake::refuse(ncclInvalidArgument, "a message that doesn't lie in device memory");
  if (reinterpret_cast<std::uintptr_t>(data) % 16 != 0)
    return fake::refuse(ncclInvalidArgument, "a misaligned message, which NCCL would copy byte by byte");
  const auto is_twin = [&](const Parcel& other) { return other.peer == peer && other.outgoing == outgoing; };
  if (std::ranges::any_of(open_group->parcels, is_twin))
    return fake::refuse(ncclInvalidUsage, "a second message for one peer in a group, which may deadlock");
  open_group->comm = comm;
  open_group->stream = stream;
  open_group->parcels.push_back({const_cast<void*>(data), peer, outgoing, std::vector<char>(count)});
  return ncclSuccess;
}

bool connect(const Group& group) {
  const long bytes = fake::number("FAKE_NCCL_PEER_BYTES", 1);
  return std::ranges::all_of(group.parcels, [&](const Parcel& parcel) {
    void*& buffer = group.comm->peer_buffers[parcel.peer];
    return buffer != nullptr || cudaMalloc(&buffer, bytes) == cudaSuccess;
  });
}

void trace(const Group& group) {
  std::string line = "ncclGroup";
  for (const Parcel& parcel : group.parcels) {
    line += (parcel.outgoing ? " send:" : " receive:") + std::to_string(parcel.peer) + ":" +
            std::to_string(parcel.bytes.size());
  }
  fake::trace(line);
}

// A send ends only once its receive has begun.
void post(Group& group) {
  for (Parcel& parcel : group.parcels) {
    const auto count = static_cast<int>(parcel.bytes.size());
    MPI_Request& request = group.requests.emplace_back();
    if (parcel.outgoing) {
      if (fake::is_set("FAKE_NCCL_SOCKETS")) fake::cross_network(count, 700);
      std::memcpy(parcel.bytes.data(), parcel.data, count);
      PMPI_Issend(parcel.bytes.data(), count, MPI_BYTE, parcel.peer, 0, group.comm->messages, &request);
    } else {
      PMPI_Irecv(parcel.bytes.data(), count, MPI_BYTE, parcel.peer, 0, group.comm->messages, &request);
    }
  }
}

bool counts_match(const Group& group, const std::vector<MPI_Status>& statuses) {
  return std::ranges::equal(group.parcels, statuses, [](const Parcel& parcel, const MPI_Status& status) {
    int count = 0;
    return parcel.outgoing ||
           (PMPI_Get_count(&status, MPI_BYTE, &count) == MPI_SUCCESS && count == std::ssize(parcel.bytes));
  });
}

bool advance(Group& group) {
  ncclComm& comm = *group.comm;
  if (comm.aborted) return true;
  if (fake::is_set("FAKE_NCCL_BROKEN")) comm.health = ncclRemoteError;
  if (fake::is_set("FAKE_NCCL_STUCK") || comm.health != ncclSuccess) return false;
  if (group.requests.empty()) fake::with_device_memory([&] { post(group); });
  int done = 0;
  std::vector<MPI_Status> statuses(group.requests.size());
  const int result =
      PMPI_Testall(static_cast<int>(statuses.size()), group.requests.data(), &done, statuses.data());
  if (result != MPI_SUCCESS || (done != 0 && !counts_match(group, statuses)))
    comm.health = fake::refuse(ncclInvalidUsage, "a send and a receive of different counts");
  if (done == 0 || comm.health != ncclSuccess) return false;
  fake::with_device_memory([&] {
    for (const Parcel& parcel : group.parcels) {
      if (!parcel.outgoing) std::memcpy(parcel.data, parcel.bytes.data(), parcel.bytes.size());
    }
  });
  return true;
}

}  // namespace

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  std::memset(id, id_byte, sizeof *id);
  return ncclSuccess;
}

ncclResult_t ncclCommInitRank(ncclComm_t* comm, int ranks, ncclUniqueId id, int) {
  if (id.internal[sizeof id - 1] != id_byte) return ncclInvalidArgument;
  fake::trace("ncclCommInitRank");
  *comm = new ncclComm{.ranks = ranks};
  PMPI_Comm_dup(MPI_COMM_WORLD, &(*comm)->messages);
  PMPI_Comm_set_errhandler((*comm)->messages, MPI_ERRORS_RETURN);
  return has_a_duplicate_gpu(**comm) ? fake::refuse(ncclInvalidUsage, "two ranks on one GPU") : ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t) {
  fake::wait_for_all_streams();
  return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
  comm->aborted = true;
  return ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* status) {
  *status = comm->health;
  return ncclSuccess;
}

ncclResult_t ncclGroupStart() {
  open_group = std::make_shared<Group>();
  return ncclSuccess;
}

ncclResult_t ncclSend(const void* data, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  return add(data, count, type, peer, true, comm, stream);
}

ncclResult_t ncclRecv(void* data, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t stream) {
  return add(data, count, type, peer, false, comm, stream);
}

ncclResult_t ncclGroupEnd() {
  const std::shared_ptr<Group> group = std::exchange(open_group, nullptr);
  if (group->parcels.empty()) return ncclSuccess;
  trace(*group);
  const bool enqueued =
      connect(*group) && fake::enqueue(group->stream, [group] { return advance(*group); }) == cudaSuccess;
  return enqueued ? ncclSuccess : ncclUnhandledCudaError;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
