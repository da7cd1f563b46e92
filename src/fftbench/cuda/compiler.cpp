#include "cuda/compiler.h"

#include <cuda.h>
#include <fmt/core.h>
#include <nvrtc.h>

#include <memory>
#include <vector>

#include "cuda/kernel_headers.h"
#include "cuda/late_call.h"
#include "cuda/native/kernel_cache.h"
#include "support/error.h"

namespace fftbench {
namespace {

constexpr LateLibrary nvrtc{"libnvrtc", CUDA_VERSION / 1000};

FFTBENCH_LATE_CALL(nvrtc, nvrtcCompileProgram);
FFTBENCH_LATE_CALL(nvrtc, nvrtcCreateProgram);
FFTBENCH_LATE_CALL(nvrtc, nvrtcDestroyProgram);
FFTBENCH_LATE_CALL(nvrtc, nvrtcGetCUBIN);
FFTBENCH_LATE_CALL(nvrtc, nvrtcGetCUBINSize);
FFTBENCH_LATE_CALL(nvrtc, nvrtcGetErrorString);
FFTBENCH_LATE_CALL(nvrtc, nvrtcGetNumSupportedArchs);
FFTBENCH_LATE_CALL(nvrtc, nvrtcGetPTX);
FFTBENCH_LATE_CALL(nvrtc, nvrtcGetPTXSize);
FFTBENCH_LATE_CALL(nvrtc, nvrtcGetProgramLog);
FFTBENCH_LATE_CALL(nvrtc, nvrtcGetProgramLogSize);
FFTBENCH_LATE_CALL(nvrtc, nvrtcGetSupportedArchs);
FFTBENCH_LATE_CALL(nvrtc, nvrtcVersion);

struct DestroyProgram {
  void operator()(nvrtcProgram program) const { nvrtcDestroyProgram(&program); }
};
using NvrtcProgram = std::unique_ptr<std::remove_pointer_t<nvrtcProgram>, DestroyProgram>;

[[noreturn]] void fail(const std::string& cause) {
  throw MachineError(fmt::format(
      "NVRTC can't compile a GPU kernel; check that the CUDA toolkit that built fftbench is loaded, with its "
      "libnvrtc-builtins, and supports this GPU: {}",
      cause));
}

void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) fail(nvrtcGetErrorString(status));
}

template <class GetSize, class Get>
std::string fetch(const NvrtcProgram& program, GetSize get_size, Get get) {
  std::size_t size = 0;
  check(get_size(program.get(), &size));
  std::string text(size, '\0');
  check(get(program.get(), text.data()));
  return text;
}

// The newest that the compiler knows and the GPU can run.
int nearest_architecture(int architecture) {
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  check(nvrtcGetSupportedArchs(known.data()));
  int nearest = 0;
  for (const int candidate : known) {
    if (candidate <= architecture) nearest = std::max(nearest, candidate);
  }
  if (nearest == 0) fail(fmt::format("version {} is too new for sm_{}", compiler_version(), architecture));
  return nearest;
}

std::pair<int, int> compiler_release() {
  std::pair<int, int> release;
  nvrtcVersion(&release.first, &release.second);
  return release;
}

}  // namespace

std::string compiler_version() {
  const auto [major, minor] = compiler_release();
  return fmt::format("{}.{}", major, minor);
}

CompiledKernel compile_kernel(const std::string& source, int architecture) {
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const KernelHeader& header : kernel_headers()) {
    names.push_back(header.name);
    texts.push_back(header.text);
  }
  nvrtcProgram handle = nullptr;
  check(nvrtcCreateProgram(&handle, source.c_str(), "kernel.cu", static_cast<int>(names.size()), texts.data(),
                           names.data()));
  const NvrtcProgram program(handle);

  const int nearest = nearest_architecture(architecture);
  const bool exact = nearest == architecture;
  const std::string target = fmt::format("--gpu-architecture={}_{}", exact ? "sm" : "compute", nearest);
  std::vector<const char*> options{target.c_str(), "--std=c++17", "--device-as-default-execution-space"};
  if (exact) options.push_back("--ptxas-options=-v");
  // NVRTC's own cache would leave the log empty, and we keep one ourselves.
  if (compiler_release() >= std::pair(12, 9)) options.push_back("--no-cache");
  const nvrtcResult status = nvrtcCompileProgram(handle, static_cast<int>(options.size()), options.data());
  const std::string log = fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
  if (status != NVRTC_SUCCESS) fail(fmt::format("{}\n{}", nvrtcGetErrorString(status), log.c_str()));
  return {
      exact ? fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN) : fetch(program, nvrtcGetPTXSize, nvrtcGetPTX),
      log};
}

CompiledKernel cached_kernel(const std::string& source, int architecture) {
  std::string headers;
  for (const KernelHeader& header : kernel_headers()) headers += header.text;
  const std::string key = fmt::format("NVRTC {}, sm_{}, headers {}\n{}", compiler_version(), architecture,
                                      fingerprint(headers), source);
  const std::filesystem::path folder = kernel_cache_folder();
  if (std::optional<std::string> image = load_cached(folder, key)) return {std::move(*image), ""};
  CompiledKernel kernel = compile_kernel(source, architecture);
  store_cached(folder, key, kernel.image);
  return kernel;
}

}  // namespace fftbench
