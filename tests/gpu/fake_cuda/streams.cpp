// Streams, events and graphs.
#include <sched.h>

#include <deque>
#include <list>
#include <memory>
#include <vector>

#include "gpu/fake_cuda/fake.h"

using fftbench::fake::enqueue;
using fftbench::fake::Work;

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
struct CUgraph_st {
  std::vector<Work> nodes;
};

struct CUgraphExec_st : CUgraph_st {};

struct CUstream_st {
  std::deque<Work> queue;
  std::size_t finished = 0;
  std::unique_ptr<CUgraph_st> capture;

  bool run_until(std::size_t count) {
    for (; finished < count && queue.front()(); finished++) queue.pop_front();
    return finished >= count;
  }
  std::size_t enqueued() const { return finished + queue.size(); }
};

struct CUevent_st {
  cudaStream_t stream = nullptr;
  std::size_t position = 0;
};

namespace {

// They are never deleted, since a stream's work goes on after cudaStreamDestroy.
std::list<CUstream_st> streams(1);  // The first is the default one.
cudaError_t health = cudaSuccess;

cudaStream_t or_default(cudaStream_t stream) {
  const bool is_default = stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
  return is_default ? &streams.front() : stream;
}

template <class Handle>
cudaError_t destroy(Handle handle) {
  delete handle;
  return cudaSuccess;
}

template <class Object>
cudaError_t give(Object** result, Object* object) {
  *result = object;
  return cudaSuccess;
}

}  // namespace

namespace fftbench::fake {

cudaError_t enqueue(cudaStream_t stream, Work work) {
  stream = or_default(stream);
  if (stream->capture) {
    stream->capture->nodes.push_back(std::move(work));
  } else {
    stream->queue.push_back(std::move(work));
  }
  return health;
}

cudaError_t enqueue_on_device(cudaStream_t stream, std::function<void()> work) {
  return enqueue(stream, [work = std::move(work)] {
    with_device_memory(work);
    return true;
  });
}

void crash() { health = cudaErrorIllegalAddress; }

void wait_for_all_streams() {
  for (bool idle = false; !idle && health == cudaSuccess;) {
    idle = true;
    for (CUstream_st& stream : streams) idle = stream.run_until(stream.enqueued()) && idle;
    if (!idle) sched_yield();
  }
}

}  // namespace fftbench::fake

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  *least = 0;
  *greatest = -5;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned, int) {
  return give(stream, &streams.emplace_back());
}
cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  stream = or_default(stream);
  if (stream->capture) return cudaErrorStreamCaptureUnsupported;
  if (health != cudaSuccess) return health;
  return stream->run_until(stream->enqueued()) ? cudaSuccess : cudaErrorNotReady;
}

cudaError_t cudaDeviceSynchronize() {
  fftbench::fake::wait_for_all_streams();
  return health;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) { return give(event, new CUevent_st); }
cudaError_t cudaEventDestroy(cudaEvent_t event) { return destroy(event); }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  *event = {or_default(stream), or_default(stream)->enqueued()};
  return health;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  return enqueue(stream,
                 [mark = *event] { return mark.stream == nullptr || mark.stream->run_until(mark.position); });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  fftbench::fake::trace("cudaStreamBeginCapture");
  stream->capture = std::make_unique<CUgraph_st>();
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  *status = or_default(stream)->capture ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return give(graph, stream->capture.release());
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* exec, cudaGraph_t graph, unsigned long long) {
  return give(exec, new CUgraphExec_st{*graph});
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream) {
  fftbench::fake::trace("cudaGraphLaunch");
  for (const Work& node : exec->nodes) enqueue(stream, node);
  return health;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return destroy(graph); }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec) { return destroy(exec); }
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
