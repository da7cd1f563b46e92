#include "cuda/gpu_device.h"

#include "cuda/allocations.h"
#include "cuda/native/kernel_source.h"
#include "cuda/replay.h"
#include "mpi/communicator.h"
#include "mpi/waiting.h"
#include "plan/gpu_limits.h"

namespace fftbench {
namespace {

HostBlock block_of(const View& view, const Box& box, const Memory& memory) {
  return {memory.address(view.clip(box)), view.element, box, view.strides};
}

}  // namespace

GpuDevice::GpuDevice(const GpuContext& context, Planning planning)
    : context_(context), effort_{planning, context.cores} {}

int GpuDevice::rank() const { return context_.node_ranks[context_.node.rank()]; }

void GpuDevice::reserve(std::span<const Buffer> buffers) {
  if (context_.arena) context_.arena->reserve(buffers);
}

std::unique_ptr<Allocation> GpuDevice::allocate(const Buffer& buffer) {
  if (buffer.space == Space::pinned) return allocate_pinned(buffer);
  if (buffer.space == Space::shared) return allocate_shared(buffer, context_, stream_.get());
  return allocate_local(buffer, context_, stream_.get());
}

VendorPlan GpuDevice::vendor_plan(const Transform& step) {
  const auto work_area_of = [&](const FftShape& shape) -> std::optional<Index> {
    const auto [entry, is_new] = cufft_plans_.try_emplace(shape);
    try {
      if (is_new) entry->second = std::make_unique<CufftPlan>(shape);
    } catch (const MachineError& error) {
      cudaGetLastError();  // The planner goes on to smaller calls.
      cufft_refusal_ = error.what();
    }
    report_progress();
    return entry->second ? std::optional(entry->second->work_bytes()) : std::nullopt;
  };
  try {
    return plan_vendor(step, work_area_of, rank());
  } catch (const MachineError& error) {
    throw MachineError(std::string(error.what()) + ": " + cufft_refusal_);
  }
}

Index GpuDevice::scratch_bytes(const Transform& step) {
  return step.engine == Engine::native ? gpu_scratch_estimate(step) : vendor_plan(step).scratch_bytes;
}

void GpuDevice::anticipate(const Plan& plan) {
  blaming_native([&] {
    std::set<std::string> sources;
    for (const Program* program : plan.programs()) {
      for (const Step& step : *program) {
        const auto* transform = std::get_if<Transform>(&step.work);
        if (transform == nullptr || transform->engine != Engine::native) continue;
        for (const NativeLaunch& entrant : race_entrants(*transform, traits_, effort_))
          sources.insert(native_source(entrant));
        report_progress();
      }
    }
    kernels_.compile(sources);
  });
}

Launch GpuDevice::fastest_native(const Transform& step, const Memory& trial) {
  has_native_ = true;
  const auto bound = [&](const NativeLaunch& entrant) {
    return blaming_native([&] { return native_launch(entrant, kernels_, tables_); });
  };
  const auto time_s = [&](const NativeLaunch& entrant) {
    const Launch launch = bound(entrant);
    report_progress();
    return time_briefly([&] { launch({trial, own_stream()}); }, [&] { synchronize(own_stream()); });
  };
  const std::vector<NativeLaunch> entrants =
      blaming_native([&] { return race_entrants(step, traits_, effort_); });
  return bound(trial.buffers.empty() ? entrants.front() : race_winner(entrants, time_s));
}

void GpuDevice::add_vendor(const Transform& step, std::vector<Launch>& launches) {
  const VendorPlan plan = vendor_plan(step);
  for (const VendorOperation& operation : plan.operations) {
    const auto* fft = std::get_if<LibraryFft>(&operation);
    if (fft == nullptr) {
      add_elementwise(std::get<Elementwise>(operation), kernels_, tables_, launches);
      continue;
    }
    launches.emplace_back([library = cufft_plans_.at(fft->shape).get(), fft = *fft,
                           work_area_offset = plan.work_area_offset](const Call& call) {
      library->run(address_in(call.memory, fft.source), address_in(call.memory, fft.target), fft.inverse,
                   call.memory.scratch + work_area_offset, stream_of(call));
    });
  }
}

std::unique_ptr<Task> GpuDevice::prepare(const Step& step, const Memory& trial) {
  auto task = std::make_unique<LaunchList>();
  task->name = step.name;
  if (const std::optional<Elementwise> work = as_elementwise(step)) {
    add_elementwise(*work, kernels_, tables_, task->launches);
  } else if (const auto* coding = std::get_if<Coding>(&step.work)) {
    task->launches.push_back(coding_launch(*coding, kernels_));
  } else if (const auto& transform = std::get<Transform>(step.work); transform.engine == Engine::native) {
    task->launches.push_back(fastest_native(transform, trial));
    task->can_replay = transform.source.size() == 1 && transform.target.size() == 1;
  } else {
    add_vendor(transform, task->launches);
  }
  report_progress();
  return task;
}

std::unique_ptr<Task> GpuDevice::combine(std::span<Task* const> tasks) {
  return make_replay(tasks, stream_.get(), rank());
}

// CUDA doesn't tell which kernel a fault was in.
void GpuDevice::check_work(cudaError_t status) const {
  const auto check = [&] { check_cuda(status, "finish its work"); };
  has_native_ ? blaming_native(check) : check();
}

void GpuDevice::check_health(StreamHandle stream) {
  const cudaError_t status = cudaStreamQuery(static_cast<cudaStream_t>(stream));
  if (status != cudaErrorNotReady) check_work(status);
}

void GpuDevice::synchronize(StreamHandle stream) {
  constexpr const char* step =
      R"(the GPU to finish its work (if a native kernel is stuck, engine: "vendor" uses cuFFT instead))";
  check_work(poll(static_cast<cudaStream_t>(stream), has_native_ ? step : gpu_wait, hook_));
}

// A copy from or to pageable memory blocks inside CUDA, out of the watchdog's sight, until the stream is
// idle.
void GpuDevice::copy_with_host(const HostBlock& source, const HostBlock& target) {
  synchronize(own_stream());
  copy_block(source, target, stream_.get());
  synchronize(own_stream());
  report_progress();
}

void GpuDevice::upload(const HostBlock& host, const View& view, const Memory& memory) {
  copy_with_host(host, block_of(view, host.box, memory));
}

void GpuDevice::download(const View& view, const Memory& memory, const HostBlock& host) {
  copy_with_host(block_of(view, host.box, memory), host);
}

}  // namespace fftbench
