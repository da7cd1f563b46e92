// The one GPU, its memory, and IPC by shared memory.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

#include "gpu/fake_cuda/fake.h"

namespace {

constexpr std::size_t total_bytes = 1 << 30;
constexpr std::size_t ipc_block_bytes = 2 << 20;

struct Mapping {
  std::size_t bytes = 0;
  int file = -1;  // If it can be exported.
};

struct Exported {
  int process;
  Mapping mapping;
};

std::map<void*, Mapping> mappings;

cudaError_t map(void** address, const Mapping& mapping) {
  const int flags = mapping.file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
  *address = mmap(nullptr, mapping.bytes, PROT_NONE, flags, mapping.file, 0);
  if (*address == MAP_FAILED) return cudaErrorMemoryAllocation;
  mappings[*address] = mapping;
  return cudaSuccess;
}

void protect_all(int protection) {
  for (const auto& [address, mapping] : mappings) mprotect(address, mapping.bytes, protection);
}

}  // namespace

void fftbench::fake::with_device_memory(const std::function<void()>& work) {
  protect_all(PROT_READ | PROT_WRITE);
  work();
  protect_all(PROT_NONE);
}

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
cudaError_t cudaMalloc(void** address, size_t bytes) {
  if (bytes > total_bytes) return cudaErrorMemoryAllocation;
  const int file = bytes % ipc_block_bytes == 0 ? memfd_create("fake-gpu", 0) : -1;
  if (file >= 0 && ftruncate(file, static_cast<off_t>(bytes)) != 0) return cudaErrorMemoryAllocation;
  return map(address, {bytes, file});
}

cudaError_t cudaFree(void* address) {
  const Mapping mapping = mappings.at(address);
  munmap(address, mapping.bytes);
  if (mapping.file >= 0) close(mapping.file);
  mappings.erase(address);
  return cudaSuccess;
}

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t* handle, void* address) {
  const Exported exported{getpid(), mappings.at(address)};
  std::memcpy(handle, &exported, sizeof exported);
  return exported.mapping.file < 0 ? cudaErrorInvalidValue : cudaSuccess;
}

cudaError_t cudaIpcOpenMemHandle(void** address, cudaIpcMemHandle_t handle, unsigned) {
  Exported exported{};
  std::memcpy(static_cast<void*>(&exported), &handle, sizeof exported);
  if (exported.process == getpid() || fftbench::fake::is_set("FAKE_CUDA_NO_IPC"))
    return cudaErrorInvalidValue;
  const std::string path =
      "/proc/" + std::to_string(exported.process) + "/fd/" + std::to_string(exported.mapping.file);
  const int file = open(path.c_str(), O_RDWR);
  return file < 0 ? cudaErrorInvalidValue : map(address, {exported.mapping.bytes, file});
}

cudaError_t cudaIpcCloseMemHandle(void* address) { return cudaFree(address); }

cudaError_t cudaHostAlloc(void** address, size_t bytes, unsigned) {
  return posix_memalign(address, 256, bytes) == 0 ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFreeHost(void* address) {
  std::free(address);
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  *free = *total = total_bytes;
  for (const auto& [address, mapping] : mappings) *free -= std::min(*free, mapping.bytes);
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* ordinal) {
  *ordinal = 0;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int ordinal) { return ordinal == 0 ? cudaSuccess : cudaErrorInvalidDevice; }
cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  *properties = {};
  std::snprintf(properties->name, sizeof properties->name, "Emulated GPU");
  properties->totalGlobalMem = total_bytes;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  const std::map<cudaDeviceAttr, int> values{{cudaDevAttrComputeCapabilityMajor, 9},
                                             {cudaDevAttrComputeCapabilityMinor, 0},
                                             {cudaDevAttrMultiProcessorCount, 1},
                                             {cudaDevAttrMaxSharedMemoryPerBlockOptin, 227 << 10},
                                             {cudaDevAttrMaxSharedMemoryPerMultiprocessor, 228 << 10},
                                             {cudaDevAttrL2CacheSize, 50 << 20}};
  *value = values.at(attribute);
  return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
