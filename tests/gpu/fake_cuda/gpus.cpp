// The node's GPUs, which are all alike: an H100 with one multiprocessor.
#include <cstdio>
#include <cstring>
#include <map>
#include <vector>

#include "gpu/fake_cuda/fake.h"

using namespace fftbench;

namespace {

// A context is the ordinal of its GPU. A thread starts with none, and the runtime then takes GPU 0.
thread_local std::vector<int> contexts;

int current() { return contexts.empty() ? 0 : contexts.back(); }

int gpu_count() { return static_cast<int>(fake::number("FAKE_CUDA_GPUS", 1)); }
bool exists(int ordinal) { return ordinal >= 0 && ordinal < gpu_count(); }
int number_of(int ordinal) { return fake::node_number() * gpu_count() + ordinal; }

}  // namespace

int fake::gpu_number() { return number_of(current()); }
int fake::gpu_ordinal() { return current(); }
bool fake::has_context() { return !contexts.empty(); }

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
cudaError_t cudaDriverGetVersion(int* version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetLastError() { return cudaSuccess; }

cudaError_t cudaGetDeviceCount(int* count) {
  if (fake::number("FAKE_CUDA_DRIVER_FAULT", -1) == fake::world_rank()) return cudaErrorSystemDriverMismatch;
  *count = gpu_count();
  return *count > 0 ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaGetDevice(int* ordinal) {
  *ordinal = current();
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int ordinal) {
  if (!exists(ordinal)) return cudaErrorInvalidDevice;
  fake::trace("cudaSetDevice " + std::to_string(ordinal));
  if (!contexts.empty()) contexts.pop_back();
  contexts.push_back(ordinal);
  return cudaSuccess;
}

cudaError_t cudaInitDevice(int ordinal, unsigned, unsigned) {
  return exists(ordinal) ? cudaSuccess : cudaErrorInvalidDevice;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return exists(ordinal) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  *context = reinterpret_cast<CUcontext>(std::intptr_t{device} + 1);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice) { return CUDA_SUCCESS; }

CUresult cuCtxPushCurrent(CUcontext context) {
  contexts.push_back(static_cast<int>(reinterpret_cast<std::intptr_t>(context) - 1));
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext*) {
  if (contexts.empty()) return CUDA_ERROR_INVALID_CONTEXT;
  contexts.pop_back();
  return CUDA_SUCCESS;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int ordinal) {
  *properties = {};
  std::snprintf(properties->name, sizeof properties->name, "Emulated GPU");
  const int number = number_of(ordinal);
  std::memcpy(properties->uuid.bytes, &number, sizeof number);
  std::size_t free = 0;
  return cudaMemGetInfo(&free, &properties->totalGlobalMem);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  const std::map<cudaDeviceAttr, int> values{{cudaDevAttrComputeCapabilityMajor, 9},
                                             {cudaDevAttrComputeCapabilityMinor, 0},
                                             {cudaDevAttrMultiProcessorCount, 1},
                                             {cudaDevAttrMaxSharedMemoryPerBlockOptin, 227 << 10},
                                             {cudaDevAttrMaxSharedMemoryPerMultiprocessor, 228 << 10},
                                             {cudaDevAttrL2CacheSize, 50 << 20},
                                             {cudaDevAttrMemoryClockRate, 2619000},
                                             {cudaDevAttrGlobalMemoryBusWidth, 5120}};
  *value = values.at(attribute);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr, int from, int to) {
  if (from == to || !exists(from) || !exists(to)) return cudaErrorInvalidDevice;
  *value = 1;
  return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
