// What the planner must know of the GPU engines, without a GPU or a CUDA header.
#pragma once

#include "plan/step.h"

namespace fftbench {

// Whether a native kernel exists for this pass, alone or as a convolution's middle step.
bool gpu_native_supports(const Pass& pass, Scalar precision);

// Whether that kernel is expected to beat cuFFT, if cuFFT can read and write the arrays as they lie.
bool gpu_native_preferred(const Pass& pass, Scalar precision);

// Whether one native launch can do both passes while a plane stays in L2.
bool gpu_can_fuse(const Pass& inner, const Pass& outer, Scalar precision);

Index gpu_scratch_estimate(const Transform& step);

}  // namespace fftbench
