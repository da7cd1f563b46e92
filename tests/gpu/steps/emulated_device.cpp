#include "gpu/steps/emulated_device.h"

#include <climits>
#include <cstring>
#include <list>

#include "cuda/cufft/vendor_plan.h"
#include "cuda/native/coding_plan.h"
#include "cuda/native/tables.h"
#include "exec/host_memory.h"
#include "gpu/emulator/library_model.h"
#include "plan/gpu_limits.h"

namespace fftbench::testing {
namespace {

// It keeps the addresses that it was prepared with.
struct Calls final : Task {
  std::vector<std::function<void()>> calls;
  std::list<std::vector<std::byte>> tables;

  void run(const Call& /*call*/) override {
    for (const auto& call : calls) call();
  }
};

void copy_rows(const HostBlock& from, const HostBlock& to, const Box& box) {
  for_each_row(
      box, [&](const Coord& at) { std::memcpy(to.at(at), from.at(at), box.extent(3) * to.element.bytes()); });
}

class EmulatedDevice final : public Device {
 public:
  explicit EmulatedDevice(const Emulation& emulation) : emulation_(emulation) {}

  std::unique_ptr<Allocation> allocate(const Buffer& buffer) override { return allocate_host(buffer.bytes); }

  Index scratch_bytes(const Transform& step) override {
    if (step.engine == Engine::native) return gpu_scratch_estimate(step);
    return plan_vendor(step, modelled_work_bytes).scratch_bytes;
  }

  std::unique_ptr<Task> prepare(const Step& step, const Memory& memory) override {
    const AddressOf address_of = [&](const View& view) {
      return view.buffer == scratch_buffer ? memory.scratch + view.offset : memory.address(view);
    };
    auto task = std::make_unique<Calls>();
    if (const std::optional<Elementwise> work = as_elementwise(step)) {
      add(*work, address_of, *task);
    } else if (const auto* coding = std::get_if<Coding>(&step.work)) {
      auto arguments = coding_arguments(*coding);
      arguments.values = reinterpret_cast<char*>(address_of(coding->values));
      arguments.coded = reinterpret_cast<char*>(address_of(coding->coded));
      task->calls.emplace_back(
          [arguments, precision = coding->values.element.scalar, blocks = blocks_of(*coding)] {
            emulate_coding(precision, arguments, blocks);
          });
    } else if (const auto& transform = std::get<Transform>(step.work); transform.engine == Engine::native) {
      const std::vector<NativeLaunch> rivals = plan_rivals(transform, emulation_.traits, INT_MAX);
      add(rivals[emulation_.rival % rivals.size()], address_of, *task);
    } else {
      add(plan_vendor(transform, modelled_work_bytes), address_of, *task);
    }
    return task;
  }

  Index table_bytes() const override { return 0; }
  bool host_addressable() const override { return false; }

  void upload(const HostBlock& host, const View& view, const Memory& memory) override {
    copy_rows(host, {memory.address(view), view.element, view.box, view.strides}, host.box);
  }
  void download(const View& view, const Memory& memory, const HostBlock& host) override {
    copy_rows({memory.address(view), view.element, view.box, view.strides}, host, host.box);
  }

 private:
  // A low limit, so that boxes are cut as those past 2^30 elements are.
  static void add(const Elementwise& work, const AddressOf& address_of, Calls& task) {
    if (is_plain(work) && work.action == ElementAction::copy) {
      task.calls.emplace_back([from = address_of(work.source), to = address_of(work.target),
                               bytes = work.target.bytes()] { std::memcpy(to, from, bytes); });
      return;
    }
    for (const auto& arguments : bind_elementwise(
             work, address_of, [&](const auto& table) { return task.tables.emplace_back(table).data(); },
             3000)) {
      task.calls.emplace_back(
          [=] { emulate_elementwise(work.precision(), arguments, blocks_of(arguments)); });
    }
  }

  void add(const NativeLaunch& launch, const AddressOf& address_of, Calls& task) {
    auto arguments =
        constant_arguments(launch, [&](const auto& table) { return task.tables.emplace_back(table).data(); });
    address_sides(launch, address_of, arguments, [&](const KernelPass& pass, int side) {
      update_piece_table(pass, side, address_of, task.tables.emplace_back());
      return task.tables.back().data();
    });
    std::vector<kernels::gpu::PassSpec> specs;
    for (const KernelPass& pass : launch.passes) specs.push_back(pass.spec);
    task.calls.emplace_back([this, launch, specs, arguments] {
      const int resident = specs.size() > 1 ? emulation_.resident_blocks : 1;
      emulate_native(launch.precision, specs, launch.schedule, arguments,
                     {launch.blocks, launch.threads, launch.shared_bytes, resident, launches_++},
                     emulation_.banks);
    });
  }

  static void add(const VendorPlan& plan, const AddressOf& address_of, Calls& task) {
    std::byte* work_area = address_of({scratch_buffer, 0, plan.work_area_offset});
    for (const VendorOperation& operation : plan.operations) {
      if (const auto* work = std::get_if<Elementwise>(&operation)) {
        add(*work, address_of, task);
        continue;
      }
      const auto& call = std::get<LibraryFft>(operation);
      task.calls.emplace_back([=, input = address_of(call.source), output = address_of(call.target)] {
        run_modelled_fft(call.shape, input, output, call.inverse, work_area);
      });
    }
  }

  Emulation emulation_;
  unsigned launches_ = 0;
};

}  // namespace

std::unique_ptr<Device> make_emulated_device(const Emulation& emulation) {
  return std::make_unique<EmulatedDevice>(emulation);
}

}  // namespace fftbench::testing
