// Device memory and pinned memory, and IPC by shared memory.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <map>

#include "gpu/fake_cuda/fake.h"

using namespace fftbench;

namespace {

constexpr std::size_t ipc_block_bytes = 2 << 20;

// An IPC handle.
struct Origin {
  int node = 0;
  int process = 0;
  int file = -1;  // If it can be exported.
  std::size_t bytes = 0;

  bool operator==(const Origin&) const = default;
};

unsigned long long blocks_made = 0;

struct Block {
  Origin origin;
  int file = -1;  // While a block is open in another process, that holds a lock on it.
  int opens = 0;  // 0 in the process that allocated it.
  bool known_to_mpi = false;
  int gpu = fake::gpu_ordinal();
  unsigned long long number = ++blocks_made;

  std::size_t bytes() const { return origin.bytes; }
};

struct PinnedBlock {
  std::size_t size = 0;

  std::size_t bytes() const { return size; }
};

std::map<const void*, Block> blocks;
std::map<const void*, PinnedBlock> pinned_blocks;
std::size_t taken_bytes = 0;

std::size_t total_bytes() { return fake::number("FAKE_CUDA_BYTES", 1 << 30); }

template <class Blocks>
auto* entry_holding(Blocks& all, const void* address, std::size_t bytes) {
  auto entry = all.upper_bound(address);
  if (entry == all.begin()) return decltype(&*entry){};
  --entry;
  const char* end = static_cast<const char*>(entry->first) + entry->second.bytes();
  return static_cast<const char*>(address) + bytes <= end ? &*entry : nullptr;
}

void protect(const void* address, const Block& block, bool readable) {
  mprotect(const_cast<void*>(address), block.bytes(),
           readable || block.known_to_mpi ? PROT_READ | PROT_WRITE : PROT_NONE);
}

cudaError_t map(void** address, const Block& block) {
  const int flags = block.file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
  *address = mmap(nullptr, block.bytes(), PROT_READ | PROT_WRITE, flags, block.file, 0);
  if (*address == MAP_FAILED) return cudaErrorMemoryAllocation;
  if (block.opens == 0) std::memset(*address, 0xff, block.bytes());
  protect(*address, blocks[*address] = block, false);
  return cudaSuccess;
}

void trace_implicit_context() {
  if (!fake::has_context()) fake::trace("a context on GPU 0");
}

void unmap(void* address) {
  const Block block = blocks.extract(address).mapped();
  munmap(address, block.bytes());
  if (block.file >= 0) close(block.file);
}

}  // namespace

void fake::with_device_memory(const std::function<void()>& work) {
  for (const auto& [address, block] : blocks) protect(address, block, true);
  work();
  for (const auto& [address, block] : blocks) protect(address, block, false);
}

bool fake::is_on_device(const void* address, std::size_t bytes) {
  return entry_holding(blocks, address, bytes) != nullptr;
}

bool fake::is_pinned(const void* address, std::size_t bytes) {
  return entry_holding(pinned_blocks, address, bytes) != nullptr;
}

bool fake::is_imported(const void* address) {
  const auto* entry = entry_holding(blocks, address, 1);
  return entry != nullptr && entry->second.opens > 0;
}

void fake::hand_to_mpi(const void* address) {
  auto* entry = entry_holding(blocks, address, 1);
  if (entry == nullptr) return;
  if (!entry->second.known_to_mpi) trace("MPI keeps " + std::to_string(entry->second.bytes()));
  entry->second.known_to_mpi = true;
  protect(entry->first, entry->second, true);
}

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  *total = total_bytes();
  *free = *total - taken_bytes;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** address, size_t bytes) {
  trace_implicit_context();
  if (bytes > total_bytes() - taken_bytes) return cudaErrorMemoryAllocation;
  const int file = bytes % ipc_block_bytes == 0 ? memfd_create("fake-gpu", 0) : -1;
  if (file >= 0 && ftruncate(file, static_cast<off_t>(bytes)) != 0) return cudaErrorMemoryAllocation;
  taken_bytes += bytes;
  return map(address, {{fake::node_number(), getpid(), file, bytes}, file});
}

cudaError_t cudaFree(void* address) {
  trace_implicit_context();
  fake::wait_for_all_streams();
  const Block& block = blocks.at(address);
  // After an error the program can't wait for the other ranks.
  if (block.file >= 0 && flock(block.file, LOCK_EX | LOCK_NB) != 0 && std::uncaught_exceptions() == 0) {
    fake::print_refusal("to free memory that another process has open");
    std::abort();  // Nobody looks at the result of freeing.
  }
  if (!block.known_to_mpi) taken_bytes -= block.bytes();
  unmap(address);
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  *attributes = {};
  const auto* entry = entry_holding(blocks, address, 1);
  if (entry == nullptr && !fake::is_pinned(address, 1)) return cudaSuccess;
  attributes->type = entry != nullptr ? cudaMemoryTypeDevice : cudaMemoryTypeHost;
  attributes->device = entry != nullptr ? entry->second.gpu : 0;
  attributes->devicePointer = const_cast<void*>(address);
  return cudaSuccess;
}

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  const auto* entry = entry_holding(blocks, reinterpret_cast<void*>(address), 1);
  if (entry != nullptr && attribute == CU_POINTER_ATTRIBUTE_BUFFER_ID) {
    *static_cast<unsigned long long*>(value) = entry->second.number;
  } else if (entry != nullptr && attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) {
    *static_cast<int*>(value) = entry->second.gpu;
  } else {
    return CUDA_ERROR_INVALID_VALUE;
  }
  return CUDA_SUCCESS;
}

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t* handle, void* address) {
  if (!blocks.contains(address) || blocks.at(address).file < 0)
    return fake::refuse(cudaErrorInvalidValue, "to export anything but a whole multiple of 2 MiB");
  std::memcpy(handle, &blocks.at(address).origin, sizeof(Origin));
  return cudaSuccess;
}

cudaError_t cudaIpcOpenMemHandle(void** address, cudaIpcMemHandle_t handle, unsigned flags) {
  if (fake::is_set("FAKE_CUDA_NO_IPC") || flags != cudaIpcMemLazyEnablePeerAccess)
    return cudaErrorInvalidValue;
  Origin origin;
  std::memcpy(static_cast<void*>(&origin), &handle, sizeof origin);
  if (origin.process == getpid() || origin.node != fake::node_number())
    return fake::refuse(cudaErrorInvalidValue, "to open a handle of this process, or of another node");
  for (auto& [start, block] : blocks) {
    if (block.origin != origin) continue;
    block.opens++;
    *address = const_cast<void*>(start);
    return cudaSuccess;
  }
  const std::string path = "/proc/" + std::to_string(origin.process) + "/fd/" + std::to_string(origin.file);
  const int file = open(path.c_str(), O_RDWR);
  if (file < 0 || flock(file, LOCK_SH | LOCK_NB) != 0) return cudaErrorInvalidValue;
  return map(address, {origin, file, 1});
}

cudaError_t cudaIpcCloseMemHandle(void* address) {
  fake::wait_for_all_streams();
  if (--blocks.at(address).opens == 0) unmap(address);
  return cudaSuccess;
}

cudaError_t cudaHostAlloc(void** address, size_t bytes, unsigned) {
  if (posix_memalign(address, 256, bytes) != 0) return cudaErrorMemoryAllocation;
  pinned_blocks[*address] = {bytes};
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* address) {
  fake::wait_for_all_streams();
  pinned_blocks.erase(address);
  std::free(address);
  return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
