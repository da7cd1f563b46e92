// NCCL, through MPI. FAKE_NCCL_STUCK makes every exchange wait for ever, and FAKE_NCCL_BROKEN also reports
// it.
#include <mpi.h>
#include <nccl.h>

#include <cstring>
#include <utility>

#include "gpu/fake_cuda/fake.h"

using namespace fftbench;

namespace {

struct Parcel {
  void* data;
  int peer;
  bool outgoing;
  std::vector<char> bytes;
};

struct Group {
  cudaStream_t stream = nullptr;
  std::vector<Parcel> parcels;
  std::vector<MPI_Request> requests;
};

MPI_Comm messages = MPI_COMM_NULL;
std::shared_ptr<Group> open_group;

ncclResult_t add(const void* data, size_t count, ncclDataType_t type, int peer, bool outgoing,
                 cudaStream_t stream) {
  if (!open_group || type != ncclUint8) return ncclInvalidUsage;
  open_group->stream = stream;
  open_group->parcels.push_back({const_cast<void*>(data), peer, outgoing, std::vector<char>(count)});
  return ncclSuccess;
}

void post(Group& group) {
  for (Parcel& parcel : group.parcels) {
    const auto count = static_cast<int>(parcel.bytes.size());
    MPI_Request& request = group.requests.emplace_back();
    if (parcel.outgoing) {
      std::memcpy(parcel.bytes.data(), parcel.data, count);
      MPI_Isend(parcel.bytes.data(), count, MPI_BYTE, parcel.peer, 0, messages, &request);
    } else {
      MPI_Irecv(parcel.bytes.data(), count, MPI_BYTE, parcel.peer, 0, messages, &request);
    }
  }
}

bool advance(Group& group) {
  if (fake::is_set("FAKE_NCCL_STUCK") || fake::is_set("FAKE_NCCL_BROKEN")) return false;
  if (group.requests.empty()) fake::with_device_memory([&] { post(group); });
  int done = 0;
  MPI_Testall(static_cast<int>(group.requests.size()), group.requests.data(), &done, MPI_STATUSES_IGNORE);
  if (done == 0) return false;
  fake::with_device_memory([&] {
    for (const Parcel& parcel : group.parcels) {
      if (!parcel.outgoing) std::memcpy(parcel.data, parcel.bytes.data(), parcel.bytes.size());
    }
  });
  return true;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  std::memset(id, 7, sizeof *id);
  return ncclSuccess;
}

// All ranks are on the one GPU, which NCCL allows only if they pose as different hosts.
ncclResult_t ncclCommInitRank(ncclComm_t* comm, int ranks, ncclUniqueId id, int) {
  if (id.internal[sizeof id - 1] != 7 || (ranks > 1 && !fake::is_set("NCCL_HOSTID"))) return ncclInvalidUsage;
  MPI_Comm_dup(MPI_COMM_WORLD, &messages);
  *comm = reinterpret_cast<ncclComm_t>(&messages);
  return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t) { return ncclSuccess; }
ncclResult_t ncclCommAbort(ncclComm_t) { return ncclSuccess; }

ncclResult_t ncclCommGetAsyncError(ncclComm_t, ncclResult_t* status) {
  *status = fake::is_set("FAKE_NCCL_BROKEN") ? ncclRemoteError : ncclSuccess;
  return ncclSuccess;
}

ncclResult_t ncclGroupStart() {
  open_group = std::make_shared<Group>();
  return ncclSuccess;
}

ncclResult_t ncclSend(const void* data, size_t count, ncclDataType_t type, int peer, ncclComm_t,
                      cudaStream_t stream) {
  return add(data, count, type, peer, true, stream);
}

ncclResult_t ncclRecv(void* data, size_t count, ncclDataType_t type, int peer, ncclComm_t,
                      cudaStream_t stream) {
  return add(data, count, type, peer, false, stream);
}

ncclResult_t ncclGroupEnd() {
  const std::shared_ptr<Group> group = std::exchange(open_group, nullptr);
  if (!group->parcels.empty()) fake::enqueue(group->stream, [group] { return advance(*group); });
  return ncclSuccess;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
