// Chooses the SIMD kernels at run time: login nodes, compute nodes and CI machines differ.
#pragma once

#include "cpu/native/simd/sweep_kernels.h"
#include "geometry/element.h"

namespace fftbench {

// Those of cpu_instruction_set().
const simd::Kernels& simd_kernels(Scalar precision);
const simd::SweepKernels& sweep_kernels(Scalar precision);

}  // namespace fftbench
