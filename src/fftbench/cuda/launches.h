// Our kernels and CUDA's copies as launches, which take their addresses and their stream from each call.
#pragma once

#include "cuda/gpu.h"
#include "cuda/kernel.h"
#include "cuda/native/elementwise_plan.h"
#include "cuda/table_store.h"
#include "cuda/tasks.h"
#include "support/error.h"

namespace fftbench {

std::byte* address_in(const Memory& memory, const View& view);

// A call on other buffers than the last costs a small upload, if the step has a side in pieces.
Launch native_launch(const NativeLaunch& launch, KernelStore& kernels, TableStore& tables);

void add_elementwise(const Elementwise& work, KernelStore& kernels, TableStore& tables,
                     std::vector<Launch>& launches);

Launch coding_launch(const Coding& step, KernelStore& kernels);

// Runs work on a native kernel. If that throws MachineError, the message says whose fault it is and what to
// do.
template <class Work>
auto blaming_native(Work&& work) {
  try {
    return work();
  } catch (const MachineError& error) {
    throw MachineError(std::string("a native GPU kernel failed: ") + error.what() + ". " +
                       vendor_engine_advice);
  }
}

}  // namespace fftbench
