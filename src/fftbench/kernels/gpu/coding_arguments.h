// The arguments of the kernel in coding.h.
#pragma once

#include "kernels/wire.h"

namespace fftbench::kernels::gpu {

constexpr int coding_threads = 256;
constexpr int coding_shared_bytes = coding_threads * sizeof(double);

struct CodingArguments {
  wire::Walk walk;
  char* values;
  char* coded;
  int bits;
  int encodes;
};

template <class Real>
constexpr int coded_per_launch_block = coding_threads / wire::columns<Real>;

}  // namespace fftbench::kernels::gpu
