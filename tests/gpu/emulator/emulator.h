// Runs the GPU's kernels on the host, from the same source. A block's threads run one after another between
// barriers, in shuffled order, and resident blocks take turns at random. Shared memory starts as NaN.
//
// It throws std::logic_error for a race in shared memory, an access that is out of its bounds or misaligned,
// and a deadlock.
#pragma once

#include <vector>

#include "geometry/element.h"
#include "kernels/gpu/coding_arguments.h"
#include "kernels/gpu/element_arguments.h"
#include "kernels/gpu/multiplication.h"

namespace fftbench::testing {

struct LaunchShape {
  int blocks = 1;
  int threads = 1;
  int shared_bytes = 0;
  int resident_blocks = 1;
  unsigned seed = 0;
};

// In units of 128 bytes of shared memory.
struct BankUse {
  Index requests = 0;
  Index turns = 0;  // More than the requests by the conflicts.
};

// With `banks`, it also counts bank conflicts, which is slow.
void emulate_native(Scalar precision, const std::vector<kernels::gpu::PassSpec>& passes,
                    const kernels::gpu::Schedule& schedule, const kernels::gpu::KernelArguments& arguments,
                    const LaunchShape& shape, BankUse* banks = nullptr);

void emulate_elementwise(Scalar precision, const kernels::gpu::ElementArguments& arguments, int blocks);

void emulate_coding(Scalar precision, const kernels::gpu::CodingArguments& arguments, int blocks);

void emulate_multiplication(Scalar precision, const kernels::gpu::Multiplication& work,
                            const kernels::gpu::MultiplicationArguments& arguments, int blocks);

// A scalar of 4 or 8 bytes. Storing rounds to nearest, ties to even.
double load_scalar(const void* address, int bytes);
void store_scalar(void* address, int bytes, double value);

}  // namespace fftbench::testing
