// Picks at run time the butterfly that NVRTC picks at compile time.
#include <stdexcept>

#include "kernels/gpu/intrinsics.h"

namespace fftbench::kernels::gpu {
namespace {

template <class Real, int Radix>
[[gnu::noinline]] bool run(Complex<Real>* values) {
  butterfly<Real, Radix>(values);
  return true;
}

template <class Real, int... Radix>
bool run_one_of(int radix, Complex<Real>* values) {
  return ((radix == Radix && run<Real, Radix>(values)) || ...);
}

}  // namespace

template <class Real>
void butterfly_of(int radix, Complex<Real>* values) {
  if (!run_one_of<Real, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 14, 15, 16, 18, 20, 21, 24, 25, 27, 28, 30, 32>(
          radix, values)) {
    throw std::logic_error("a radix is out of range");
  }
}

template void butterfly_of(int, Complex<float>*);
template void butterfly_of(int, Complex<double>*);

}  // namespace fftbench::kernels::gpu
