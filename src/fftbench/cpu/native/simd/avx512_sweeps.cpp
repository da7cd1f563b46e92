#define FFTBENCH_ISA avx512
#include "cpu/native/simd/sweeps.h"

namespace fftbench::simd {

const SweepKernels& avx512_sweeps(bool float64) { return avx512::sweep_table(float64); }

}  // namespace fftbench::simd
