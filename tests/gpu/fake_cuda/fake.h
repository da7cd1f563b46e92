// A stand-in for the CUDA libraries, for LD_PRELOAD, so that the program's own CUDA code runs where there is
// no GPU. Kernels go to the emulator and NCCL's messages through MPI. It follows the manuals, and proves
// nothing of what the real libraries do. It is strict in three ways:
//
// - Work runs as late as it may, so a missing wait gives wrong values.
// - Device memory is unreadable outside that work, so a device pointer that reaches the host faults.
// - It refuses what the real libraries refuse, may deadlock on, or do very slowly.
//
// Tests set it up through the environment:
//
//   FAKE_RANKS_PER_NODE     cuts the job into nodes of so many ranks
//   FAKE_MPI_CUDA_AWARE     MPI takes device pointers, and their memory is never given back, as with UCX
//   FAKE_MPI_CLAIMS_CUDA    MPI says so, and doesn't
//   FAKE_MPI_SILENT         MPI doesn't say so, even if it does
//   FAKE_MPI_VERSION        what MPI calls itself
//   FAKE_CUDA_DRIVER_FAULT  the driver of the rank with this number is broken
//   FAKE_CUDA_LOST_STORES   a stream's stores to another rank's memory don't arrive
//   FAKE_CUDA_GPUS          of each node; 1 if it isn't set
//   FAKE_CUDA_BYTES         that a rank can allocate; 1 GiB if it isn't set
//   FAKE_CUDA_NO_IPC        no rank can map another's memory
//   FAKE_CUDA_NATIVE_FAULT  what goes wrong with native kernels: compile, load, launch, crash, hang or result
//   FAKE_CUDA_TRACE         a rank lists some of its calls in the file of this name, followed by its number
//   FAKE_NVRTC_OLD          NVRTC is older than 12.9
//   FAKE_CUFFT_NO_MEMORY    cuFFT can make no plan
//   FAKE_NCCL_PEER_BYTES    that NCCL allocates with the first message to a peer
//   FAKE_NCCL_SOCKETS       large messages between nodes are very slow; without this, MPI's are slow
//   FAKE_NCCL_STUCK         every exchange waits for ever
//   FAKE_NCCL_BROKEN        the same, and NCCL reports it
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <functional>
#include <string>

namespace fftbench::fake {

bool is_set(const char* variable);
bool is_set_to(const char* variable, const std::string& value);
long number(const char* variable, long otherwise);

int world_rank();
int node_number();
int gpu_number();  // The current GPU's, within the job.
int gpu_ordinal();
bool has_context();  // The calling thread.

void trace(const std::string& line);

void print_refusal(const char* reason);

// An error code alone wouldn't tell which rule was broken.
template <class Status>
Status refuse(Status status, const char* reason) {
  print_refusal(reason);
  return status;
}

// The two number their errors alike.
inline CUresult driver_status(cudaError_t status) { return static_cast<CUresult>(status); }

// Whether this is a native kernel's source, and that is what shall go wrong with it.
bool has_fault(const std::string& source, const char* fault);

// Returns false while it must wait; then it is called again later.
using Work = std::function<bool()>;

// Fails only after a crash.
cudaError_t enqueue(cudaStream_t stream, Work work);

// The same for work that never waits, and uses device memory.
cudaError_t enqueue_on_device(cudaStream_t stream, std::function<void()> work);

// As a kernel's illegal access does, this makes every later call on any stream fail.
void crash();

// What freeing memory does first.
void wait_for_all_streams();

void with_device_memory(const std::function<void()>& work);

// Whether all these bytes lie in one allocation of that kind.
bool is_on_device(const void* address, std::size_t bytes);
bool is_pinned(const void* address, std::size_t bytes);
bool is_imported(const void* address);

// Takes the time of a message over a slow network, if it is large and the job spans nodes.
void cross_network(std::size_t bytes, int milliseconds);

// The allocation at this address, if it is the device's, stays readable and taken for good.
void hand_to_mpi(const void* address);

}  // namespace fftbench::fake
