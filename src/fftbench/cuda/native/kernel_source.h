// The text that NVRTC compiles. Each has one kernel, of this name, with one argument.
#pragma once

#include <string>

#include "cuda/native/native_plan.h"
#include "kernels/gpu/multiplication.h"

namespace fftbench {

constexpr const char* kernel_name = "fftbench_kernel";

// Takes KernelArguments. Equal texts mean equal launches, but for their arguments.
std::string native_source(const NativeLaunch& launch);

// Takes ElementArguments.
std::string elementwise_source(Scalar precision);

// Takes CodingArguments.
std::string coding_source(Scalar precision);

// Takes MultiplicationArguments.
std::string multiplication_source(const kernels::gpu::Multiplication& work, Scalar precision);

}  // namespace fftbench
