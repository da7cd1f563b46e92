#define FFTBENCH_ISA portable
#include "cpu/native/simd/sweeps.h"

namespace fftbench::simd {

const SweepKernels& portable_sweeps(bool float64) { return portable::sweep_table(float64); }

}  // namespace fftbench::simd
