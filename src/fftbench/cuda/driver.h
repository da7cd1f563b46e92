// The few functions of the driver that the runtime lacks. They are looked up, not linked: the program must
// start where there is no driver.
#pragma once

#include <cuda.h>

namespace fftbench {

struct Driver {
  decltype(cuGetErrorString)* error_string;
  decltype(cuDeviceGet)* get_device;
  decltype(cuDevicePrimaryCtxRetain)* retain_context;
  decltype(cuDevicePrimaryCtxRelease)* release_context;
  decltype(cuCtxPushCurrent)* push_context;
  decltype(cuCtxPopCurrent)* pop_context;
  decltype(cuPointerGetAttribute)* pointer_attribute;
  decltype(cuModuleLoadData)* load_module;
  decltype(cuModuleUnload)* unload_module;
  decltype(cuModuleGetFunction)* get_function;
  decltype(cuFuncSetAttribute)* set_attribute;
  decltype(cuLaunchKernel)* launch;
  decltype(cuStreamBatchMemOp)* memory_operations;
};

// Both throw MachineError. `action` completes "the NVIDIA driver failed to ...".
const Driver& driver();
void check_driver(CUresult status, const char* action);

}  // namespace fftbench
