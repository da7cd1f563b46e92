#define FFTBENCH_ISA portable
#include "cpu/wire/vector_codec.h"

namespace fftbench {

BlockCoder portable_coder(bool encodes, bool float64) {
  return kernels::wire::portable::coder(encodes, float64);
}

}  // namespace fftbench
