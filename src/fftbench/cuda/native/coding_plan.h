// The launch of a Coding step.
#pragma once

#include "kernels/gpu/coding_arguments.h"
#include "plan/wire.h"

namespace fftbench {

// All but the two addresses, which each call brings.
inline kernels::gpu::CodingArguments coding_arguments(const Coding& step) {
  return {.walk = walk_of(step), .bits = step.bits, .encodes = step.encodes ? 1 : 0};
}

inline int blocks_of(const Coding& step) {
  using kernels::gpu::coded_per_launch_block;
  const bool wide = step.values.element.scalar == Scalar::float64;
  return static_cast<int>(
      ceil_div(walk_of(step).blocks, wide ? coded_per_launch_block<double> : coded_per_launch_block<float>));
}

}  // namespace fftbench
