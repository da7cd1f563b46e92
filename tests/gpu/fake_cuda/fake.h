// A stand-in for the CUDA libraries, for LD_PRELOAD, so that the program's own CUDA code runs where there is
// no GPU. Kernels go to the emulator and NCCL's messages through MPI. It follows the manuals, and proves
// nothing of what the real libraries do. It is strict in two ways:
//
// - Work runs as late as it may, so a missing wait gives wrong values.
// - Device memory is unreadable outside that work, so a device pointer that reaches the host faults.
#pragma once

#include <cuda_runtime_api.h>

#include <deque>
#include <functional>
#include <memory>
#include <vector>

namespace fftbench::fake {

// Returns false while it must wait; then it is called again later.
using Work = std::function<bool()>;

void enqueue(cudaStream_t stream, Work work);

// The same for work that never waits, and uses device memory.
void enqueue_on_device(cudaStream_t stream, std::function<void()> work);

void with_device_memory(const std::function<void()>& work);

// Whether a variable of the test's environment is set.
bool is_set(const char* variable);

}  // namespace fftbench::fake
