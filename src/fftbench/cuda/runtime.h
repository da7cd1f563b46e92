// Owners of CUDA's handles, and its errors as exceptions.
#pragma once

#include <functional>
#include <memory>
#include <type_traits>

#include "cuda/native/traits.h"
#include "cuda/runtime_calls.h"
#include "geometry/host_block.h"

namespace fftbench {

// Throws MachineError. `action` completes "CUDA failed to ...".
void check_cuda(cudaError_t status, const char* action);

template <auto Destroy>
struct CallDestroy {
  template <class Handle>
  void operator()(Handle handle) const {
    Destroy(handle);
  }
};

template <class Handle, auto Destroy>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, CallDestroy<Destroy>>;

// cudaFree waits for the GPU, so this does it under the watchdog.
void free_device_memory(std::byte* memory);

using Stream = Owner<cudaStream_t, cudaStreamDestroy>;
using Event = Owner<cudaEvent_t, cudaEventDestroy>;
using DeviceMemory = Owner<std::byte*, free_device_memory>;

// No stream here waits for the default one.
Stream make_stream(bool urgent = false);
Event make_event();

// Null for 0 bytes. `purpose` is for the message if there is no room.
DeviceMemory allocate_device(Index bytes, const char* purpose);

// A smaller allocation shares its block with others, and an IPC handle would export all of them.
constexpr Index ipc_block_bytes = 2 << 20;

constexpr const char* gpu_wait = "the GPU to finish its work";

// Waits under the watchdog, so it ends even if the stream is stuck. `meanwhile` may throw to give up.
cudaError_t poll(cudaStream_t stream, const char* step, const std::function<void()>& meanwhile = {});

// The same, and checks the outcome.
void wait_for(cudaStream_t stream);

// Enqueues the copy of a box between any two kinds of memory. The blocks have equal extents and elements.
void copy_block(const HostBlock& source, const HostBlock& target, cudaStream_t stream);

// Of the current GPU.
int attribute(cudaDeviceAttr which);
GpuTraits current_traits();

}  // namespace fftbench
