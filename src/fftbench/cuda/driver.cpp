#include "cuda/driver.h"

#include <fmt/core.h>

#include "cuda/compiler.h"
#include "cuda/runtime.h"
#include "support/error.h"

namespace fftbench {
namespace {

template <class Function>
void look_up(const char* name, Function*& function) {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  constexpr unsigned interface_version = 12000;
  check_cuda(cudaGetDriverEntryPointByVersion(name, &address, interface_version, cudaEnableDefault, nullptr),
             "find a function of the driver");
#else
  check_cuda(cudaGetDriverEntryPoint(name, &address, cudaEnableDefault, nullptr),
             "find a function of the driver");
#endif
  if (address == nullptr) throw MachineError(fmt::format("the NVIDIA driver lacks {}; update it", name));
  function = reinterpret_cast<Function*>(address);
}

}  // namespace

const Driver& driver() {
  static const Driver functions = [] {
    Driver found{};
    look_up("cuGetErrorString", found.error_string);
    look_up("cuDeviceGet", found.get_device);
    look_up("cuDevicePrimaryCtxRetain", found.retain_context);
    look_up("cuDevicePrimaryCtxRelease", found.release_context);
    look_up("cuCtxPushCurrent", found.push_context);
    look_up("cuCtxPopCurrent", found.pop_context);
    look_up("cuPointerGetAttribute", found.pointer_attribute);
    look_up("cuModuleLoadData", found.load_module);
    look_up("cuModuleUnload", found.unload_module);
    look_up("cuModuleGetFunction", found.get_function);
    look_up("cuFuncSetAttribute", found.set_attribute);
    look_up("cuLaunchKernel", found.launch);
    look_up("cuStreamBatchMemOp", found.memory_operations);
    return found;
  }();
  return functions;
}

void check_driver(CUresult status, const char* action) {
  if (status == CUDA_SUCCESS) return;
  const char* text = nullptr;
  driver().error_string(status, &text);
  throw MachineError(
      fmt::format("the NVIDIA driver failed to {}: {}; check that it supports the CUDA toolkit {}", action,
                  text == nullptr ? "unknown error" : text, compiler_version()));
}

}  // namespace fftbench
