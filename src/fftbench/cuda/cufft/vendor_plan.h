// Turns a vendor step into calls of cuFFT and elementwise work: on the arrays themselves where their layout
// allows, else slice by slice through scratch.
#pragma once

#include <variant>

#include "cuda/cufft/library_fft.h"
#include "cuda/native/elementwise_plan.h"

namespace fftbench {

using VendorOperation = std::variant<Elementwise, LibraryFft>;

struct VendorPlan {
  std::vector<VendorOperation> operations;
  Index work_area_offset = 0;  // In scratch, behind the slices.
  Index scratch_bytes = 0;
};

// Each rank starts with the piece of the one after it. Throws MachineError if cuFFT can't plan even one line.
VendorPlan plan_vendor(const Transform& step, const WorkAreaOf& work_area_of, int rank = 0);

}  // namespace fftbench
