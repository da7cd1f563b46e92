#include "cuda/runtime.h"

#include <fmt/core.h>

#include <limits>
#include <vector>

#include "cuda/driver.h"
#include "cuda/gpu.h"
#include "mpi/waiting.h"
#include "support/error.h"

namespace fftbench {
namespace {

// In bytes.
struct Loop {
  Index count;
  Index source_step;
  Index target_step;
};

// The fewest loops that visit every byte, the innermost first. That one is contiguous.
std::vector<Loop> merged_loops(const HostBlock& source, const HostBlock& target) {
  const Index bytes = source.element.bytes();
  std::vector<Loop> loops{{bytes, 1, 1}};
  for (int d = inner_dim; d >= 0; d--) {
    const Loop loop{source.box.extent(d), source.strides[d] * bytes, target.strides[d] * bytes};
    if (loop.count == 1) continue;
    Loop& inner = loops.back();
    if (loop.source_step == inner.count * inner.source_step &&
        loop.target_step == inner.count * inner.target_step) {
      inner.count *= loop.count;
    } else {
      loops.push_back(loop);
    }
  }
  return loops;
}

void copy_loops(const std::vector<Loop>& loops, std::size_t level, const std::byte* source, std::byte* target,
                cudaStream_t stream) {
  const Loop& loop = loops[level];
  if (level == 0) {
    return check_cuda(cudaMemcpyAsync(target, source, loop.count, cudaMemcpyDefault, stream),
                      "copy an array");
  }
  constexpr Index largest_pitch = std::numeric_limits<int>::max();
  if (level == 1 && std::max(loop.source_step, loop.target_step) <= largest_pitch) {
    return check_cuda(cudaMemcpy2DAsync(target, loop.target_step, source, loop.source_step, loops[0].count,
                                        loop.count, cudaMemcpyDefault, stream),
                      "copy the rows of an array");
  }
  for (Index i = 0; i < loop.count; i++) {
    copy_loops(loops, level - 1, source + i * loop.source_step, target + i * loop.target_step, stream);
  }
}

}  // namespace

void check_cuda(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or NCCL would take it for an error of its own.
  throw MachineError(fmt::format("CUDA failed to {}: {} ({}); check the GPU with nvidia-smi", action,
                                 cudaGetErrorString(status), cudaGetErrorName(status)));
}

// An array may outlive its plan, and go in a thread where cudaFree would make a context on GPU 0.
void free_device_memory(std::byte* memory) {
  int ordinal = 0;
  const CUresult status = driver().pointer_attribute(&ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                                     reinterpret_cast<CUdeviceptr>(memory));
  const OnGpu on_gpu(status == CUDA_SUCCESS ? std::optional(ordinal) : std::nullopt);
  const Waiting waiting("the GPU, to free memory");
  cudaFree(memory);
}

Stream make_stream(bool urgent) {
  int least = 0;
  int greatest = 0;
  check_cuda(cudaDeviceGetStreamPriorityRange(&least, &greatest), "tell its stream priorities");
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, urgent ? greatest : least),
             "create a stream");
  return Stream(stream);
}

Event make_event() {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
  return Event(event);
}

DeviceMemory allocate_device(Index bytes, const char* purpose) {
  if (bytes == 0) return nullptr;
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw MachineError(
        fmt::format("the GPU has no room for {} bytes for {}; use a smaller shape, more GPUs, or a GPU that "
                    "nothing else uses",
                    bytes, purpose));
  }
  check_cuda(status, "allocate memory");
  return DeviceMemory(static_cast<std::byte*>(memory));
}

cudaError_t poll(cudaStream_t stream, const char* step, const std::function<void()>& meanwhile) {
  cudaError_t status = cudaSuccess;
  wait_until(step, [&] {
    status = cudaStreamQuery(stream);
    if (status == cudaErrorNotReady && meanwhile) meanwhile();
    return status != cudaErrorNotReady;
  });
  return status;
}

void wait_for(cudaStream_t stream) { check_cuda(poll(stream, gpu_wait), "finish its work"); }

void copy_block(const HostBlock& source, const HostBlock& target, cudaStream_t stream) {
  if (source.box.empty()) return;
  const std::vector<Loop> loops = merged_loops(source, target);
  copy_loops(loops, loops.size() - 1, source.data, target.data, stream);
}

int attribute(cudaDeviceAttr which) {
  int ordinal = 0;
  check_cuda(cudaGetDevice(&ordinal), "find the current GPU");
  int value = 0;
  check_cuda(cudaDeviceGetAttribute(&value, which, ordinal), "describe the GPU");
  return value;
}

GpuTraits current_traits() {
  return {10 * attribute(cudaDevAttrComputeCapabilityMajor) + attribute(cudaDevAttrComputeCapabilityMinor),
          attribute(cudaDevAttrMultiProcessorCount), attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin),
          attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor), attribute(cudaDevAttrL2CacheSize)};
}

}  // namespace fftbench
