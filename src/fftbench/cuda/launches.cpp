#include "cuda/launches.h"

#include "cuda/native/coding_plan.h"
#include "cuda/native/kernel_source.h"
#include "cuda/native/tables.h"

namespace fftbench {
namespace {

// Stands for the address until a call brings the buffer.
std::byte* offset_in_buffer(const View& view) { return reinterpret_cast<std::byte*>(view.offset); }

class BoundNative {
 public:
  BoundNative(const NativeLaunch& launch, KernelStore& kernels, TableStore& tables)
      : launch_(launch), kernel_(&kernels.get(native_source(launch), launch.shared_bytes)) {
    arguments_ = constant_arguments(launch, [&](const auto& contents) {
      return constants_.emplace_back(tables.constant(contents)).get();
    });
    address_sides(launch, offset_in_buffer, arguments_, [&](const KernelPass& pass, int side) {
      Pieces& pieces = pieces_.emplace_back();
      update_piece_table(pass, side, offset_in_buffer, pieces.contents);
      return (pieces.table = tables.variable(pieces.contents)).get();
    });
  }

  void operator()(const Call& call) {
    const AddressOf address_of = [&](const View& view) { return address_in(call.memory, view); };
    auto pieces = pieces_.begin();
    address_sides(launch_, address_of, arguments_, [&](const KernelPass& pass, int side) {
      if (update_piece_table(pass, side, address_of, pieces->contents)) {
        check_cuda(cudaMemcpyAsync(pieces->table.get(), pieces->contents.data(), pieces->contents.size(),
                                   cudaMemcpyHostToDevice, stream_of(call)),
                   "store a kernel's table");
      }
      return pieces++->table.get();
    });
    blaming_native([&] { kernel_->launch(launch_.blocks, launch_.threads, &arguments_, stream_of(call)); });
  }

 private:
  struct Pieces {
    std::vector<std::byte> contents;
    Table table;
  };

  NativeLaunch launch_;
  const Kernel* kernel_;
  kernels::gpu::KernelArguments arguments_{};
  std::vector<Table> constants_;
  std::vector<Pieces> pieces_;
};

}  // namespace

std::byte* address_in(const Memory& memory, const View& view) {
  return view.buffer == scratch_buffer ? memory.scratch + view.offset : memory.address(view);
}

Launch native_launch(const NativeLaunch& launch, KernelStore& kernels, TableStore& tables) {
  return BoundNative(launch, kernels, tables);
}

Launch coding_launch(const Coding& step, KernelStore& kernels) {
  const Kernel* kernel =
      &kernels.get(coding_source(step.values.element.scalar), kernels::gpu::coding_shared_bytes);
  return
      [step, kernel, arguments = coding_arguments(step), blocks = blocks_of(step)](const Call& call) mutable {
        arguments.values = reinterpret_cast<char*>(call.memory.address(step.values));
        arguments.coded = reinterpret_cast<char*>(call.memory.address(step.coded));
        kernel->launch(blocks, kernels::gpu::coding_threads, &arguments, stream_of(call));
      };
}

void add_elementwise(const Elementwise& work, KernelStore& kernels, TableStore& tables,
                     std::vector<Launch>& launches) {
  if (work.target.box.empty()) return;
  if (is_plain(work)) {
    launches.emplace_back([work](const Call& call) {
      std::byte* target = address_in(call.memory, work.target);
      check_cuda(work.action == ElementAction::clear
                     ? cudaMemsetAsync(target, 0, work.target.bytes(), stream_of(call))
                     : cudaMemcpyAsync(target, address_in(call.memory, work.source), work.target.bytes(),
                                       cudaMemcpyDefault, stream_of(call)),
                 "copy or clear an array");
    });
    return;
  }
  const Kernel* kernel = &kernels.get(elementwise_source(work.precision()));
  const auto start = [](const Memory& memory, const View& view) {
    return reinterpret_cast<char*>(address_in(memory, view));
  };
  std::vector<Table> constants;
  const StoreTable store_table = [&](const auto& contents) {
    return constants.emplace_back(tables.constant(contents)).get();
  };
  for (auto arguments : bind_elementwise(work, offset_in_buffer, store_table)) {
    launches.emplace_back(
        [=, kept_alive = constants,
         source_offset = reinterpret_cast<Index>(arguments.source.data) - work.source.offset,
         target_offset =
             reinterpret_cast<Index>(arguments.target.data) - work.target.offset](const Call& call) mutable {
          arguments.source.data = start(call.memory, work.source) + source_offset;
          arguments.target.data = start(call.memory, work.target) + target_offset;
          kernel->launch(blocks_of(arguments), kernels::gpu::element_threads, &arguments, stream_of(call));
        });
  }
}

}  // namespace fftbench
