// The ranks of a communicator, what they can use, and what all their plans share: threads, NCCL and a block
// of GPU memory. Every rank gets the same answers.
//
// Const members are local, unless they take communicators. The others are collective: they look at the GPUs
// when first asked about them, so that a run on the CPU never waits for a driver. They are for one thread at
// a time; see Turn.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cuda/gpu.h"
#include "exec/transport.h"
#include "model/machine.h"
#include "mpi/communicator.h"

namespace fftbench {

class ThreadPool;
struct Resources;

struct RankInfo {
  std::string host;
  std::string cpus;      // The affinity mask, such as "0-3,8".
  double cpu_share = 1;  // The CPUs that it has to itself, given the other ranks and any cgroup's quota.
  std::string cpu_model;
  GpuInfo gpu;  // Set once the GPUs have been looked at.
};

// One rank's share.
struct MemoryNeed {
  Index host_bytes = 0;    // All of it: shared, pinned and validation's too.
  Index shared_bytes = 0;  // The part of that in shared memory.
  Index gpu_bytes = 0;
};

enum class MemoryKind { host, shared_files, gpu };

struct MemoryShortage {
  MemoryKind kind = MemoryKind::host;
  std::string
      resource;   // Such as "memory of node n01", "/dev/shm of node n01" or "device GPU-UUID of node n01".
  int ranks = 0;  // That draw on it.
  Index needed_bytes = 0;
  Index available_bytes = 0;
};

// What a job may do to its process. As it stands, nothing: it is a guest on the caller's current GPU.
struct JobRights {
  bool owns_gpus = false;               // Each rank picks its GPU, and keeps memory there from plan to plan.
  std::function<void()> on_shared_gpu;  // Called on every rank, before NCCL is.
};

// Where a plan's messages go. Plans that may run at once need duplicates of the job's, a pair each.
struct Communicators {
  const Communicator& world;
  const Communicator& node;
};

class Job : Immovable {
 public:
  explicit Job(MPI_Comm ranks, JobRights rights = {});
  ~Job();

  // While it lives, no other thread holds a turn of this job, and all ranks grant turns in one order. Work on
  // a GPU needs that, since NCCL and a shared stream match the ranks' calls by their order.
  //
  // `ranks` is a plan's own duplicate of the world. All of them must be known to have come here, as after a
  // barrier. It costs one short message where MPI lets threads call at once, and nothing elsewhere.
  class Turn : Immovable {
   public:
    Turn(Job& job, const Communicator& ranks);
    ~Turn();

   private:
    Job& job_;
  };

  const Communicator& world() const { return world_; }
  const Communicator& node() const { return node_; }
  Communicators communicators() const { return {world_, node_}; }
  const std::vector<int>& node_ranks() const { return node_ranks_; }  // The world rank of each of the node's.
  const Topology& topology() const { return topology_; }
  int node_count() const;
  const std::vector<RankInfo>& ranks() const { return ranks_; }

  // The most threads that every rank can run without sharing a core; at least 1.
  int auto_threads() const;

  // Whether some ranks, with this many threads each, must take turns on a core.
  bool shared_core(int threads = 1) const;

  // Makes this rank's GPU current for a while, once it is known to be usable. For the CPU it does nothing.
  OnGpu on_device(DeviceKind device) const;

  // Whether some rank's current GPU is not the one that the job has taken. A new plan then needs a new job.
  bool has_left_its_gpus();

  // Whether some ranks share a GPU; false for the CPU.
  bool shared_device(DeviceKind device);

  // Whether MPI says that it takes device pointers. If not, a GPU's messages must be staged. MPI is asked
  // once the GPUs have proved usable, or by ask_cuda_aware; until then it is false.
  bool cuda_aware() const { return cuda_aware_; }
  bool ask_cuda_aware();

  // Where NCCL is usable: a warning if a short exchange between the nodes takes it far longer than MPI.
  std::string nccl_lag();

  // For the cost model: the links and the memory that the job finds.
  MachineModel machine(DeviceKind device);

  // Why it can't be used, with the remedy; empty if it can.
  std::string unusable_reason(DeviceKind device);
  std::string unusable_reason(Backend backend, DeviceKind device);

  // "cpu", or such as "gpu 0 (NVIDIA H100)" once the GPU is known to be usable.
  std::string device_name(DeviceKind device, int rank) const;

  // They throw MachineError, alike on every rank. The job and the communicators must outlive both.
  std::unique_ptr<Device> make_device(const Strategy& strategy, Communicators ranks);
  std::unique_ptr<Transport> make_transport(const Strategy& strategy, Communicators ranks);

  // Adds up the ranks' needs on each node and GPU, and compares them with what is free now: on the node,
  // under its cgroups, in /dev/shm and on the GPU. Gives the worst shortage, if there is any.
  std::optional<MemoryShortage> memory_shortage(const MemoryNeed& need, Communicators ranks) const;
  std::optional<MemoryShortage> memory_shortage(const MemoryNeed& need) {
    return memory_shortage(need, communicators());
  }

 private:
  void probe_gpus();
  GpuContext gpu_context(const Communicator& node) const {
    return {node, node_ranks_, auto_threads(), gpu_arena_};
  }
  std::string probe(Backend backend, DeviceKind device);

  JobRights rights_;
  Communicator world_;
  Communicator node_;
  Topology topology_;
  std::vector<int> node_ranks_;
  std::vector<RankInfo> ranks_;
  bool cuda_aware_ = false;
  bool gpus_probed_ = false;
  bool threads_call_at_once_ = false;
  std::atomic<std::uint64_t> turns_drawn_ = 0;  // Counted on the first rank.
  std::atomic<std::uint64_t> turns_ended_ = 0;
  std::shared_ptr<ThreadPool> threads_;
  std::shared_ptr<NcclCommunicator> nccl_;  // Made at first use.
  std::shared_ptr<GpuArena> gpu_arena_;
  std::optional<std::string> nccl_lag_;
  std::map<DeviceKind, MachineModel> machines_;
  std::map<std::pair<Backend, DeviceKind>, std::string> backend_reasons_;
};

// Without `with_gpus` it offers none, and so waits for no driver. The job must outlive it.
Resources job_resources(Job& job, bool with_gpus = true);

}  // namespace fftbench
