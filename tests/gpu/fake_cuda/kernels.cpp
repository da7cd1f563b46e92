// The driver's kernels. The "machine code" is the source text, from which a launch reads the constants back.
#include <cuda.h>

#include <cstring>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>

#include "gpu/emulator/emulator.h"
#include "gpu/fake_cuda/fake.h"

using namespace fftbench;
using namespace fftbench::kernels::gpu;

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
struct CUfunc_st {
  std::string source;
  unsigned shared_limit = 48 << 10;
};

struct CUmod_st : CUfunc_st {};

namespace {

// The integers that follow `name`.
class Numbers {
 public:
  Numbers(std::string source, const std::string& name) {
    source.erase(0, source.find(name) + name.size());
    std::ranges::replace_if(
        source, [](char c) { return std::strchr("{}(,=", c) != nullptr; }, ' ');
    stream_.str(source);
  }

  template <class Member, class Part>
  Part read() {
    constexpr std::size_t member_bytes = sizeof(Member);
    std::array<Member, sizeof(Part) / member_bytes> members{};
    for (Member& member : members) stream_ >> member;
    if (!stream_) throw std::logic_error("a kernel's constants are incomplete");
    Part part;
    std::memcpy(&part, members.data(), sizeof part);
    return part;
  }

  PassSpec read_pass() {
    return {read<int, Tiling>(),
            read<Long, Lines>(),
            {read<Long, Side>(), read<Long, Side>(), read<Long, Side>()}};
  }

 private:
  std::istringstream stream_;
};

std::function<void()> bind_kernel(const std::string& source, const testing::LaunchShape& shape,
                                  const void* argument) {
  const auto has = [&](const char* text) { return source.find(text) != std::string::npos; };
  const Scalar precision = has("<double") ? Scalar::float64 : Scalar::float32;
  if (has("run_elementwise")) {
    return [=, arguments = *static_cast<const ElementArguments*>(argument)] {
      testing::emulate_elementwise(precision, arguments, shape.blocks);
    };
  }
  if (has("run_coding")) {
    return [=, arguments = *static_cast<const CodingArguments*>(argument)] {
      testing::emulate_coding(precision, arguments, shape.blocks);
    };
  }
  if (has("run_multiplication")) {
    return [=, work = Numbers(source, "Multiplication work").read<Long, Multiplication>(),
            arguments = *static_cast<const MultiplicationArguments*>(argument)] {
      testing::emulate_multiplication(precision, work, arguments, shape.blocks);
    };
  }
  std::vector passes{Numbers(source, "PassSpec first").read_pass()};
  Schedule schedule{};
  if (has("run_planes")) {
    passes.push_back(Numbers(source, "PassSpec second").read_pass());
    schedule = Numbers(source, "Schedule schedule").read<int, Schedule>();
  }
  return [=, arguments = *static_cast<const KernelArguments*>(argument)] {
    testing::emulate_native(precision, passes, schedule, arguments, shape);
  };
}

template <class Function>
void* address(Function* function) {
  return reinterpret_cast<void*>(function);
}

}  // namespace

bool fake::has_fault(const std::string& source, const char* fault) {
  return is_set_to("FAKE_CUDA_NATIVE_FAULT", fault) && source.find("PassSpec") != std::string::npos;
}

CUresult cuGetErrorString(CUresult, const char** text) {
  *text = "the emulated driver refuses";
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  if (fake::has_fault(static_cast<const char*>(image), "load")) return CUDA_ERROR_INVALID_IMAGE;
  *module = new CUmod_st{{static_cast<const char*>(image)}};
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  delete module;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  *function = module;
  return module->source.find(name) == std::string::npos ? CUDA_ERROR_NOT_FOUND : CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value > 227 << 10)
    return CUDA_ERROR_INVALID_VALUE;
  function->shared_limit = value;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned,
                        unsigned, unsigned shared_bytes, CUstream stream, void** parameters, void**) {
  if (!fake::has_context())
    return fake::refuse(CUDA_ERROR_INVALID_CONTEXT, "a launch from a thread without a context");
  const auto bound = Numbers(function->source, "__launch_bounds__").read<unsigned, unsigned>();
  if (blocks == 0 || threads != bound || shared_bytes > function->shared_limit)
    return CUDA_ERROR_INVALID_VALUE;
  const auto has_fault = [&](const char* fault) { return fake::has_fault(function->source, fault); };
  if (has_fault("launch")) return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  if (has_fault("crash")) fake::crash();
  if (has_fault("hang")) fake::enqueue(stream, [] { return false; });
  if (has_fault("crash") || has_fault("result")) return CUDA_SUCCESS;
  const testing::LaunchShape shape{static_cast<int>(blocks), static_cast<int>(threads),
                                   static_cast<int>(shared_bytes)};
  return fake::driver_status(
      fake::enqueue_on_device(stream, bind_kernel(function->source, shape, parameters[0])));
}

#if CUDART_VERSION >= 12050
cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned, unsigned long long,
                                             cudaDriverEntryPointQueryResult*) {
#else
cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long,
                                    cudaDriverEntryPointQueryResult*) {
#endif
  const std::map<std::string, void*> functions{
      {"cuGetErrorString", address(cuGetErrorString)},
      {"cuDeviceGet", address(cuDeviceGet)},
      {"cuDevicePrimaryCtxRetain", address(cuDevicePrimaryCtxRetain)},
      {"cuDevicePrimaryCtxRelease", address(cuDevicePrimaryCtxRelease)},
      {"cuCtxPushCurrent", address(cuCtxPushCurrent)},
      {"cuCtxPopCurrent", address(cuCtxPopCurrent)},
      {"cuPointerGetAttribute", address(cuPointerGetAttribute)},
      {"cuModuleLoadData", address(cuModuleLoadData)},
      {"cuModuleUnload", address(cuModuleUnload)},
      {"cuModuleGetFunction", address(cuModuleGetFunction)},
      {"cuFuncSetAttribute", address(cuFuncSetAttribute)},
      {"cuLaunchKernel", address(cuLaunchKernel)},
      {"cuStreamBatchMemOp", address(cuStreamBatchMemOp)}};
  *function = functions.at(name);
  return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
