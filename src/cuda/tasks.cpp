#include "cuda/tasks.h"

#include <algorithm>
#include <chrono>

#include "support/error.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define FFTBENCH_NVTX(call) call
#else
#define FFTBENCH_NVTX(call)
#endif

namespace fftbench {
namespace {

using Graph = Owner<cudaGraph_t, cudaGraphDestroy>;
using GraphExec = Owner<cudaGraphExec_t, cudaGraphExecDestroy>;

// A second launch is enqueued while the first runs, so two start no later than a graph would.
constexpr std::size_t fewest_launches_for_a_graph = 3;

class GraphTask final : public Task {
 public:
  GraphTask(std::string name, GraphExec graph, cudaStream_t stream)
      : name_(std::move(name)), graph_(std::move(graph)), stream_(stream) {}

  void run() override {
    const ProfileRange range(name_);
    check_cuda(cudaGraphLaunch(graph_.get(), stream_), "launch a graph");
  }

 private:
  std::string name_;
  GraphExec graph_;
  cudaStream_t stream_;
};

// A launch that fails here for any reason but the capture fails again when it runs, and is reported then.
Graph capture(std::span<Task* const> tasks, cudaStream_t stream) {
  if (cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal) != cudaSuccess) return nullptr;
  bool complete = true;
  try {
    for (Task* task : tasks) task->run();
  } catch (const MachineError&) {
    complete = false;
  }
  cudaGraph_t handle = nullptr;
  if (cudaStreamEndCapture(stream, &handle) != cudaSuccess) return nullptr;
  Graph graph(handle);
  return complete ? std::move(graph) : nullptr;
}

}  // namespace

ProfileRange::ProfileRange([[maybe_unused]] const std::string& name) {
  FFTBENCH_NVTX(nvtxRangePushA(name.c_str()));
}

ProfileRange::~ProfileRange() { FFTBENCH_NVTX(nvtxRangePop()); }

void LaunchList::run() {
  const ProfileRange range(name);
  for (const std::function<void()>& launch : launches) launch();
}

double time_briefly(Task& task, cudaStream_t stream) {
  const auto each_s = [&](int runs) {
    const auto start = std::chrono::steady_clock::now();
    for (int run = 0; run < runs; run++) task.run();
    wait_for(stream);
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs;
  };
  each_s(1);
  // Short kernels are timed in a row, so that the launch and the wait count for little.
  constexpr double long_enough_s = 2e-3;
  constexpr int runs_in_a_row = 4;
  const double once_s = each_s(1);
  return once_s > long_enough_s ? once_s : std::min({once_s, each_s(runs_in_a_row), each_s(runs_in_a_row)});
}

std::unique_ptr<Task> make_graph(std::span<Task* const> tasks, cudaStream_t stream) {
  std::size_t launches = 0;
  std::string name;
  for (const Task* task : tasks) {
    const auto& list = dynamic_cast<const LaunchList&>(*task);
    launches += list.launches.size();
    if (!name.ends_with(list.name)) name += (name.empty() ? "" : ", ") + list.name;
  }
  if (launches < fewest_launches_for_a_graph) return nullptr;

  const Graph graph = capture(tasks, stream);
  cudaGraphExec_t handle = nullptr;
  if (!graph || cudaGraphInstantiateWithFlags(&handle, graph.get(), 0) != cudaSuccess) {
    cudaGetLastError();
    return nullptr;
  }
  return std::make_unique<GraphTask>(name, GraphExec(handle), stream);
}

}  // namespace fftbench
