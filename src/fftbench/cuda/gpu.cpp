#include "cuda/gpu.h"

#include <fmt/core.h>
#include <unistd.h>

#include "cuda/compiler.h"
#include "cuda/driver.h"
#include "cuda/gpu_device.h"
#include "cuda/nccl_version.h"
#include "support/error.h"

namespace fftbench {
namespace {

// The kernels' waits need its memory model.
constexpr int oldest_architecture = 70;

std::string cuda_version(int number) { return fmt::format("{}.{}", number / 1000, number % 1000 / 10); }

// 0 where there is no driver, or no runtime to ask.
int driver_version() {
  int number = 0;
  try {
    return cudaDriverGetVersion(&number) == cudaSuccess ? number : 0;
  } catch (const MachineError&) {
    return 0;
  }
}

// The kernel's part of the driver makes this file. Without it, missing or old libraries are no fault.
bool has_gpu_files() { return access("/dev/nvidiactl", F_OK) == 0; }

bool is_fault(cudaError_t status) {
  if (status == cudaErrorNoDevice) return false;
  return (status != cudaErrorInsufficientDriver && status != cudaErrorStubLibrary) || has_gpu_files();
}

std::string why_no_gpu(cudaError_t status) {
  if (driver_version() == 0 && has_gpu_files())
    return "the NVIDIA driver's libcuda.so.1 can't be loaded; a container needs --nv or --gpus";
  if (driver_version() == 0) return "no NVIDIA driver is installed here; run on a node that has a GPU";
  if (status == cudaErrorInsufficientDriver) {
    return fmt::format(
        "the NVIDIA driver supports CUDA {}, but this build needs {}; update it, or build with "
        "an older toolkit",
        cuda_version(driver_version()), cuda_version(CUDART_VERSION));
  }
  if (is_fault(status)) {
    return fmt::format("the NVIDIA driver fails ({}); check it with nvidia-smi", cudaGetErrorString(status));
  }
  return fmt::format(
      "no GPU is visible ({}); ask for one, as with srun --gpus-per-node, and check "
      "CUDA_VISIBLE_DEVICES",
      cudaGetErrorString(status));
}

// As nvidia-smi prints it.
std::string uuid_text(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (int i = 0; i < 16; i++) {
    const bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
    text += fmt::format("{}{:02x}", starts_group ? "-" : "", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

// Of the links between GPUs, only NVLink carries atomic operations.
bool has_nvlink(int ordinal, int visible_count) {
  int atomics = 0;
  for (int other = 0; other < visible_count; other++) {
    if (other == ordinal) continue;
    check_cuda(cudaDeviceGetP2PAttribute(&atomics, cudaDevP2PAttrNativeAtomicSupported, ordinal, other),
               "describe the links between the GPUs");
    if (atomics == 0) break;
  }
  return atomics != 0;
}

GpuInfo take_gpu(std::optional<int> node_rank) {
  GpuInfo info;
  const cudaError_t status = cudaGetDeviceCount(&info.visible_count);
  if (status != cudaSuccess || info.visible_count == 0) {
    cudaGetLastError();
    const cudaError_t cause = status == cudaSuccess ? cudaErrorNoDevice : status;
    return {.unusable_reason = why_no_gpu(cause), .is_broken = is_fault(cause)};
  }
  info.ordinal = node_rank ? gpu_ordinal(*node_rank, info.visible_count) : current_gpu();
  // This creates the context, so a GPU that is taken in exclusive mode shows here.
  check_cuda(node_rank ? cudaSetDevice(info.ordinal) : cudaInitDevice(info.ordinal, 0, 0),
             "take this rank's GPU");
  driver();  // It throws here or never, so OnGpu can't.
  const OnGpu on_gpu(info.ordinal);
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, info.ordinal), "describe the GPU");
  info.name = properties.name;
  info.uuid = uuid_text(properties.uuid);
  info.total_bytes = static_cast<Index>(properties.totalGlobalMem);
  const GpuTraits traits = current_traits();
  info.cache_bytes = traits.cache_bytes;
  info.architecture = traits.architecture;
  // The clock is in kHz and the width in bits, and both edges of the clock carry data.
  info.peak_memory_bytes_per_s =
      2e3 * attribute(cudaDevAttrMemoryClockRate) * attribute(cudaDevAttrGlobalMemoryBusWidth) / 8;
  info.has_nvlink = has_nvlink(info.ordinal, info.visible_count);
  if (traits.architecture < oldest_architecture) {
    return {.unusable_reason =
                fmt::format("the {} is too old; use a GPU of compute capability 7.0 or later", info.name)};
  }
  return info;
}

std::string version_if_present(std::string (*version)()) {
  try {
    return version();
  } catch (const MachineError&) {
    return "not found";
  }
}

}  // namespace

GpuInfo select_gpu(std::optional<int> node_rank) {
  try {
    return take_gpu(node_rank);
  } catch (const Error& error) {
    return {.unusable_reason = error.what(), .is_broken = driver_version() > 0 || has_gpu_files()};
  }
}

int current_gpu() {
  int ordinal = 0;
  check_cuda(cudaGetDevice(&ordinal), "tell the current GPU");
  return ordinal;
}

// Not by cudaSetDevice: going back to GPU 0, the default of a new thread, would make a context there.
OnGpu::OnGpu(std::optional<int> ordinal) {
  CUdevice device = 0;
  CUcontext context = nullptr;
  if (!ordinal || driver().get_device(&device, *ordinal) != CUDA_SUCCESS ||
      driver().retain_context(&context, device) != CUDA_SUCCESS)
    return;
  driver().push_context(context);
  device_ = device;
}

OnGpu::~OnGpu() {
  if (!device_) return;
  CUcontext context = nullptr;
  driver().pop_context(&context);
  driver().release_context(*device_);
}

PointerHome home_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  check_cuda(cudaPointerGetAttributes(&attributes, pointer), "tell where an array lies");
  if (attributes.type == cudaMemoryTypeDevice) return {.gpu = attributes.device};
  return {.is_mapped = attributes.devicePointer == pointer && attributes.type != cudaMemoryTypeUnregistered};
}

bool is_capturing(StreamHandle stream) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  const cudaError_t status = cudaStreamIsCapturing(static_cast<cudaStream_t>(stream), &capture);
  // The default stream, while one that it waits for captures.
  if (status == cudaErrorStreamCaptureImplicit) {
    cudaGetLastError();
    return true;
  }
  check_cuda(status, "look at the stream");
  return capture != cudaStreamCaptureStatusNone;
}

void make_stream_wait(StreamHandle waiter, StreamHandle first) {
  if (waiter == first) return;
  StreamMark mark;
  mark.set(first);
  mark.make_wait(waiter);
}

void StreamMark::set(StreamHandle stream) {
  if (!event_) event_ = make_event();
  check_cuda(cudaEventRecord(static_cast<cudaEvent_t>(event_.get()), static_cast<cudaStream_t>(stream)),
             "record an event");
}

void StreamMark::make_wait(StreamHandle waiter) const {
  if (!event_) return;
  check_cuda(
      cudaStreamWaitEvent(static_cast<cudaStream_t>(waiter), static_cast<cudaEvent_t>(event_.get()), 0),
      "order two streams");
}

std::shared_ptr<GpuArena> make_gpu_arena(bool shared_gpu) { return std::make_shared<GpuArena>(!shared_gpu); }

Index gpu_free_bytes(const GpuArena* arena) {
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "tell its free memory");
  return static_cast<Index>(free) + (arena != nullptr ? arena->idle_bytes() : 0);
}

std::vector<std::pair<std::string, std::string>> gpu_library_versions() {
  std::vector<std::pair<std::string, std::string>> versions{{"cuda", cuda_version(CUDART_VERSION)},
                                                            {"cufft", version_if_present(cufft_version)},
                                                            {"nvrtc", version_if_present(compiler_version)}};
  if (const std::string nccl = version_if_present(nccl_version); !nccl.empty())
    versions.emplace_back("nccl", nccl);
  if (const int driver = driver_version(); driver > 0) versions.emplace_back("driver", cuda_version(driver));
  return versions;
}

std::unique_ptr<Device> make_gpu_device(const GpuContext& context, Planning planning) {
  return std::make_unique<GpuDevice>(context, planning);
}

}  // namespace fftbench
