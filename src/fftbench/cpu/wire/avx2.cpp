#define FFTBENCH_ISA avx2
#include "cpu/wire/vector_codec.h"

namespace fftbench {

BlockCoder avx2_coder(bool encodes, bool float64) { return kernels::wire::avx2::coder(encodes, float64); }

}  // namespace fftbench
