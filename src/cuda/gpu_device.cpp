#include "cuda/gpu_device.h"

#include <cstring>

#include "cuda/allocations.h"
#include "cuda/layout/kernel_source.h"
#include "mpi/watchdog.h"
#include "plan/gpu_limits.h"
#include "support/error.h"

namespace fftbench {
namespace {

bool is_contiguous(const View& view) {
  Index size = 1;
  for (int d = inner_dim; d >= 0; d--) {
    if (view.box.extent(d) > 1 && view.strides[d] != size) return false;
    size *= view.box.extent(d);
  }
  return true;
}

// Whether the copy engines can do it, which leaves the multiprocessors alone and needs no kernel.
bool is_plain(const Elementwise& work) {
  const bool copies = work.action == ElementAction::copy && work.scale == 1;
  return (copies || work.action == ElementAction::clear) && work.source.element == work.target.element &&
         is_contiguous(work.source) && is_contiguous(work.target);
}

HostBlock block_of(const View& view, const Box& box, const Memory& memory) {
  return {memory.address(view.clip(box)), view.element, box, view.strides};
}

}  // namespace

GpuDevice::GpuDevice(const Communicator& node, std::vector<int> node_ranks, const PlanningEffort& effort)
    : node_(node),
      node_ranks_(std::move(node_ranks)),
      effort_(effort),
      traits_(current_traits()),
      stream_(make_stream()),
      kernels_(traits_.architecture) {}

std::unique_ptr<Allocation> GpuDevice::allocate(const Buffer& buffer) {
  if (buffer.space == Space::shared) return allocate_shared(buffer, node_, node_ranks_, stream());
  return buffer.space == Space::pinned ? allocate_pinned(buffer) : allocate_local(buffer, stream());
}

VendorPlan GpuDevice::vendor_plan(const Transform& step) {
  return plan_vendor(step, [&](const FftShape& shape) -> std::optional<Index> {
    const auto [entry, is_new] = cufft_plans_.try_emplace(shape);
    try {
      if (is_new) entry->second = std::make_unique<CufftPlan>(shape, stream());
    } catch (const MachineError&) {
      cudaGetLastError();  // The planner goes on to smaller calls, and reports it if there are none.
    }
    report_progress();
    return entry->second ? std::optional(entry->second->work_bytes()) : std::nullopt;
  });
}

Index GpuDevice::scratch_bytes(const Transform& step) {
  return step.engine == Engine::native ? gpu_scratch_estimate(step) : vendor_plan(step).scratch_bytes;
}

void GpuDevice::anticipate(const Plan& plan) {
  std::set<std::string> sources;
  for (const Program* program : {&plan.setup, &plan.forward, &plan.inverse}) {
    for (const Step& step : *program) {
      const auto* transform = std::get_if<Transform>(&step.work);
      if (transform != nullptr && transform->engine == Engine::native) {
        for (const NativeLaunch& entrant : race_entrants(*transform, traits_, effort_)) {
          sources.insert(native_source(entrant));
        }
      }
      const std::optional<Elementwise> work = as_elementwise(step);
      if (work && !is_plain(*work)) sources.insert(elementwise_source(work->precision()));
    }
  }
  kernels_.compile(sources);
}

const std::byte* GpuDevice::store_table(const std::vector<std::byte>& table, LaunchList& task) {
  std::weak_ptr<std::byte>& known = tables_[{reinterpret_cast<const char*>(table.data()), table.size()}];
  std::shared_ptr<std::byte> memory = known.lock();
  if (!memory) {
    memory = allocate_device(std::ssize(table), "a kernel's table");
    check_cuda(cudaMemcpyAsync(memory.get(), table.data(), table.size(), cudaMemcpyHostToDevice, stream()),
               "store a kernel's table");
    synchronize();
    known = memory;
  }
  task.tables.push_back(memory);
  return memory.get();
}

Index GpuDevice::table_bytes() const {
  Index bytes = 0;
  for (const auto& [contents, memory] : tables_) bytes += memory.expired() ? 0 : std::ssize(contents);
  return bytes;
}

void GpuDevice::add_native(const Transform& step, const AddressOf& address_of, LaunchList& task) {
  const auto time_s = [&](const NativeLaunch& entrant) {
    LaunchList trial;
    add_launch(entrant, address_of, trial);
    report_progress();
    return time_briefly(trial, stream());
  };
  const std::vector<NativeLaunch> entrants = race_entrants(step, traits_, effort_);
  add_launch(race_winner(entrants, time_s), address_of, task);
}

void GpuDevice::add_launch(const NativeLaunch& launch, const AddressOf& address_of, LaunchList& task) {
  const Kernel* kernel = &kernels_.get(native_source(launch), launch.shared_bytes);
  const auto arguments =
      bind_native(launch, address_of, [&](const auto& table) { return store_table(table, task); });
  task.launches.emplace_back([kernel, arguments, blocks = launch.blocks, threads = launch.threads,
                              on = stream()] { kernel->launch(blocks, threads, &arguments, on); });
}

void GpuDevice::add_vendor(const Transform& step, const Memory& memory, const AddressOf& address_of,
                           LaunchList& task) {
  const VendorPlan plan = vendor_plan(step);
  std::byte* work_area = memory.scratch + plan.work_area_offset;
  for (const Operation& operation : plan.operations) {
    const auto* call = std::get_if<LibraryFft>(&operation);
    if (call == nullptr) {
      add_elementwise(std::get<Elementwise>(operation), address_of, task);
      continue;
    }
    task.launches.emplace_back([library = cufft_plans_.at(call->shape).get(),
                                input = address_of(call->source), output = address_of(call->target),
                                inverse = call->inverse,
                                work_area] { library->run(input, output, inverse, work_area); });
  }
}

void GpuDevice::add_elementwise(const Elementwise& work, const AddressOf& address_of, LaunchList& task) {
  if (work.target.box.empty()) return;
  if (is_plain(work)) {
    task.launches.emplace_back([clears = work.action == ElementAction::clear,
                                source = address_of(work.source), target = address_of(work.target),
                                bytes = work.target.bytes(), on = stream()] {
      check_cuda(clears ? cudaMemsetAsync(target, 0, bytes, on)
                        : cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, on),
                 "copy or clear an array");
    });
    return;
  }
  const Kernel* kernel = &kernels_.get(elementwise_source(work.precision()));
  for (const auto& arguments : bind_elementwise(work, address_of)) {
    task.launches.emplace_back([kernel, arguments, on = stream()] {
      kernel->launch(blocks_of(arguments), kernels::gpu::element_threads, &arguments, on);
    });
  }
}

std::unique_ptr<Task> GpuDevice::prepare(const Step& step, const Memory& memory) {
  const AddressOf address_of = [&](const View& view) {
    return view.buffer == scratch_buffer ? memory.scratch + view.offset : memory.address(view);
  };
  auto task = std::make_unique<LaunchList>();
  task->name = step.name;
  if (const std::optional<Elementwise> work = as_elementwise(step)) {
    add_elementwise(*work, address_of, *task);
  } else if (const auto& transform = std::get<Transform>(step.work); transform.engine == Engine::native) {
    add_native(transform, address_of, *task);
  } else {
    add_vendor(transform, memory, address_of, *task);
  }
  report_progress();
  return task;
}

std::unique_ptr<Task> GpuDevice::combine(std::span<Task* const> tasks) { return make_graph(tasks, stream()); }

void GpuDevice::synchronize() { wait_for(stream(), check_health_); }

// A copy from or to pageable memory blocks inside CUDA, out of the watchdog's sight, until the stream is
// idle.
void GpuDevice::upload(const HostBlock& host, const View& view, const Memory& memory) {
  synchronize();
  copy_block(host, block_of(view, host.box, memory), stream());
  synchronize();
  report_progress();
}

void GpuDevice::download(const View& view, const Memory& memory, const HostBlock& host) {
  synchronize();
  copy_block(block_of(view, host.box, memory), host, stream());
  synchronize();
  report_progress();
}

}  // namespace fftbench
