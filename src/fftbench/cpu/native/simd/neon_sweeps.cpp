#define FFTBENCH_ISA neon
#include "cpu/native/simd/sweeps.h"

namespace fftbench::simd {

const SweepKernels& neon_sweeps(bool float64) { return neon::sweep_table(float64); }

}  // namespace fftbench::simd
