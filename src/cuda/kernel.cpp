#include "cuda/kernel.h"

#include <fmt/core.h>

#include <future>
#include <vector>

#include "cuda/compiler.h"
#include "cuda/layout/kernel_source.h"
#include "mpi/watchdog.h"
#include "support/error.h"

namespace fftbench {
namespace {

constexpr std::size_t compilers_at_once = 16;

// The runtime can load machine code itself only from CUDA 12.8 on, so the driver's functions are used. They
// are looked up, not linked: the program must start where there is no driver.
template <class Function>
Function* driver_function(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  constexpr unsigned interface_version = 12000;
  check_cuda(cudaGetDriverEntryPointByVersion(name, &function, interface_version, cudaEnableDefault, nullptr),
             "find a function of the driver");
#else
  check_cuda(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault, nullptr),
             "find a function of the driver");
#endif
  if (function == nullptr) throw MachineError(fmt::format("the NVIDIA driver lacks {}; update it", name));
  return reinterpret_cast<Function*>(function);
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define FFTBENCH_DRIVER_FUNCTION(member, name) decltype(name)* member = driver_function<decltype(name)>(#name)

struct Driver {
  FFTBENCH_DRIVER_FUNCTION(error_string, cuGetErrorString);
  FFTBENCH_DRIVER_FUNCTION(load_module, cuModuleLoadData);
  FFTBENCH_DRIVER_FUNCTION(unload_module, cuModuleUnload);
  FFTBENCH_DRIVER_FUNCTION(get_function, cuModuleGetFunction);
  FFTBENCH_DRIVER_FUNCTION(set_attribute, cuFuncSetAttribute);
  FFTBENCH_DRIVER_FUNCTION(launch, cuLaunchKernel);
};

const Driver& driver() {
  static const Driver functions;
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

}  // namespace

Kernel::Kernel(const std::string& image, int shared_bytes) : shared_bytes_(shared_bytes) {
  CUmodule module = nullptr;
  check_driver(driver().load_module(&module, image.data()), "load a kernel");
  module_.reset(module);
  check_driver(driver().get_function(&function_, module, kernel_name), "find a kernel");
  if (shared_bytes == 0) return;
  check_driver(
      driver().set_attribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes),
      "give a kernel its shared memory");
}

void Kernel::unload(CUmodule module) { driver().unload_module(module); }

void Kernel::launch(int blocks, int threads, const void* argument, cudaStream_t stream) const {
  void* parameter = const_cast<void*>(argument);
  check_driver(
      driver().launch(function_, blocks, 1, 1, threads, 1, 1, shared_bytes_, stream, &parameter, nullptr),
      "launch a kernel");
}

void KernelStore::compile(const std::set<std::string>& sources) {
  std::vector<std::pair<const std::string*, std::future<CompiledKernel>>> running;
  const auto finish_oldest = [&] {
    auto& [source, result] = running.front();
    while (result.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) report_progress();
    images_[*source] = result.get().image;
    running.erase(running.begin());
  };
  for (const std::string& source : sources) {
    if (images_.contains(source)) continue;
    if (running.size() == compilers_at_once) finish_oldest();
    running.emplace_back(&source, std::async(std::launch::async, cached_kernel, source, architecture_));
  }
  while (!running.empty()) finish_oldest();
}

const Kernel& KernelStore::get(const std::string& source, int shared_bytes) {
  if (!images_.contains(source)) compile({source});
  return kernels_.try_emplace(source, images_.at(source), shared_bytes).first->second;
}

}  // namespace fftbench
