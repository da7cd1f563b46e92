// Owners of CUDA's handles, and its errors as exceptions.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>
#include <type_traits>

#include "cuda/layout/traits.h"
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

// Polls under the watchdog, so it ends even if the stream is stuck. `check_health` may throw to give up.
void wait_for(cudaStream_t stream, const std::function<void()>& check_health = {});

// Enqueues the copy of a box between any two kinds of memory. The blocks have equal extents and elements.
void copy_block(const HostBlock& source, const HostBlock& target, cudaStream_t stream);

GpuTraits current_traits();

}  // namespace fftbench
