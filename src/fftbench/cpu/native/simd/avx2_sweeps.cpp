#define FFTBENCH_ISA avx2
#include "cpu/native/simd/sweeps.h"

namespace fftbench::simd {

const SweepKernels& avx2_sweeps(bool float64) { return avx2::sweep_table(float64); }

}  // namespace fftbench::simd
