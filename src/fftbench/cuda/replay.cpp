#include "cuda/replay.h"

#include <algorithm>

#include "cuda/driver.h"
#include "cuda/gpu.h"
#include "support/error.h"

namespace fftbench {
namespace {

using Graph = Owner<cudaGraph_t, cudaGraphDestroy>;
using GraphExec = Owner<cudaGraphExec_t, cudaGraphExecDestroy>;

// A second launch is enqueued while the first runs, so two start no later than a graph would.
constexpr std::size_t fewest_launches_for_a_graph = 3;
constexpr std::size_t remembered_calls = 8;

// An address, and the number of its allocation, which tells that from an earlier one in its place.
using BufferIdentity = std::pair<std::byte*, unsigned long long>;

BufferIdentity identity_of(std::byte* address) {
  BufferIdentity identity(address, 0);
  if (address != nullptr) {
    driver().pointer_attribute(&identity.second, CU_POINTER_ATTRIBUTE_BUFFER_ID,
                               reinterpret_cast<CUdeviceptr>(address));
  }
  return identity;
}

class Replay final : public Task {
 public:
  Replay(std::string name, std::span<Task* const> tasks, cudaStream_t spare, int rank)
      : name_(std::move(name)), tasks_(tasks.begin(), tasks.end()), spare_(spare), rank_(rank) {}

  void run(const Call& call) override {
    cudaGraphExec_t graph = can_capture_ && !is_capturing(call.stream) ? graph_for(call.memory) : nullptr;
    if (graph == nullptr) return run_each(call);
    const ProfileRange range(name_);
    check_cuda(cudaGraphLaunch(graph, stream_of(call)), "launch a graph");
  }

 private:
  struct EarlierCall {
    std::vector<BufferIdentity> buffers;
    GraphExec graph;
  };

  void run_each(const Call& call) const {
    for (Task* task : tasks_) task->run(call);
  }

  cudaGraphExec_t graph_for(const Memory& memory) {
    buffers_.assign(1, identity_of(memory.scratch));
    for (const auto& buffer : memory.buffers)
      buffers_.push_back(identity_of(buffer ? buffer->base(rank_) : nullptr));
    const auto found = std::ranges::find(calls_, buffers_, &EarlierCall::buffers);
    const bool is_new = found == calls_.end();
    std::rotate(calls_.begin(), is_new ? found - 1 : found, is_new ? found : found + 1);
    EarlierCall& latest = calls_.front();
    if (is_new) {
      latest.buffers = buffers_;
      latest.graph.reset();
    } else if (!latest.graph) {
      latest.graph = capture(memory);
      can_capture_ = latest.graph != nullptr;
    }
    return latest.graph.get();
  }

  // A launch that fails here for any reason but the capture fails again when it runs, and is reported then.
  GraphExec capture(const Memory& memory) const {
    cudaGraph_t handle = nullptr;
    bool is_whole = cudaStreamBeginCapture(spare_, cudaStreamCaptureModeThreadLocal) == cudaSuccess;
    if (is_whole) {
      try {
        run_each({memory, spare_});
      } catch (const MachineError&) {
        is_whole = false;
      }
      is_whole = cudaStreamEndCapture(spare_, &handle) == cudaSuccess && is_whole;
    }
    const Graph graph(handle);
    cudaGraphExec_t ready = nullptr;
    if (is_whole && cudaGraphInstantiateWithFlags(&ready, graph.get(), 0) == cudaSuccess)
      return GraphExec(ready);
    cudaGetLastError();
    return nullptr;
  }

  std::string name_;
  std::vector<Task*> tasks_;
  cudaStream_t spare_;
  int rank_;
  bool can_capture_ = true;
  std::vector<BufferIdentity> buffers_;              // Of the call at hand.
  std::array<EarlierCall, remembered_calls> calls_;  // The latest first.
};

}  // namespace

std::unique_ptr<Task> make_replay(std::span<Task* const> tasks, cudaStream_t spare, int rank) {
  std::size_t launches = 0;
  std::string name;
  for (const Task* task : tasks) {
    const auto& list = dynamic_cast<const LaunchList&>(*task);
    if (!list.can_replay) return nullptr;
    launches += list.launches.size();
    if (!name.ends_with(list.name)) name += (name.empty() ? "" : ", ") + list.name;
  }
  if (launches < fewest_launches_for_a_graph) return nullptr;
  return std::make_unique<Replay>(name, tasks, spare, rank);
}

}  // namespace fftbench
