// Chooses the stages of a transform by sweeps.
#pragma once

#include "cpu/native/simd/sweep_kernels.h"
#include "cpu/sweeps/factoring.h"

namespace fftbench {

// Where a transform's values come from and go to, and so which kernels its first and last stages could have.
enum class Route {
  in_scratch,
  from_rows,       // gather
  between_arrays,  // enter and leave
  there_and_back,  // The same, with the reversed transform between them.
  lines_to_array,  // join and leave
  array_to_lines,  // enter and part
};

// The length has no prime factor above 7. A stage that leaves is never the first, so its radix may be 1.
Radices search_radices(Index length, const simd::SweepKernels& kernels, Route route);

}  // namespace fftbench
