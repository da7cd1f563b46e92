// The arguments of the kernel in elementwise.h.
#pragma once

#include "kernels/gpu/spec.h"

namespace fftbench::kernels::gpu {

enum class ElementAction : int {
  copy,           // target = source * scale. The two may be the same.
  clear,          // target = 0
  add,            // target += source
  multiply,       // target *= source
  poisson,        // target *= -1 / |k|^2
  differentiate,  // target *= i k
  map,            // target = the sum of two terms of the source's line
  hermitian,      // target = (target + the conjugate of its mirror image) / 2
};

constexpr int element_threads = 256;
constexpr int elements_per_thread = 4;

// n / extent is (n * magic) >> shift, for n below 2^31.
struct Divisor {
  unsigned extent;
  unsigned magic;
  unsigned shift;
};

struct ElementSide {
  char* data;
  Long strides[4];  // In bytes.
  int complex;
};

struct ElementArguments {
  ElementSide source;
  ElementSide target;
  ElementAction action;
  unsigned count;    // Below 2^31.
  Divisor inner[3];  // The extents but the outermost.
  double scale;
  bool conjugates;  // The factor of multiply and differentiate.

  // By dimension, from the first index on, or null. For poisson they hold the squared wave numbers, for
  // differentiate the wave numbers, for map two complex factors for each index, and for hermitian the bytes
  // from each index to its mirror image.
  const char* tables[4];
  const char* offsets;  // For map: each term's bytes from the start of its line in the source.
};

}  // namespace fftbench::kernels::gpu
