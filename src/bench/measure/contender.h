// Something that computes a problem and can be timed and checked: our plan, or a baseline. Every call is
// collective.
#pragma once

#include <cstddef>
#include <vector>

#include "geometry/host_block.h"
#include "geometry/problem.h"
#include "support/immovable.h"

namespace fftbench {

struct Operands {
  Source input;
  Source kernel;  // For convolve: zero-padded along the axes and broadcast over the rest, to any extent.
                  // For multiply: the factor.
};

class Contender : Immovable {
 public:
  virtual ~Contender() = default;

  // Wipes whatever earlier rounds left, so that stale right values can't pass a check, and loads the
  // operands.
  virtual void reset() = 0;

  // Makes ready for another round as cheaply as it can. The input may differ from the first by rounding.
  virtual void restore() = 0;

  // Between `forward` and `inverse`: wipes the input, unless the spectrum lies there.
  virtual void wipe_input() = 0;

  // The timed work, finished on return. `forward` is the whole workload; only an fft has an inverse.
  virtual void forward() = 0;
  virtual void inverse() = 0;

  // What they left, normalised, in the boxes of our plan. It may lie in `spare`.
  virtual HostBlock output(std::vector<std::byte>& spare) = 0;
  virtual HostBlock roundtrip(std::vector<std::byte>& spare) = 0;
};

}  // namespace fftbench
