// The factor of a solve with open boundaries, or of its derivative, on the reference's padded grid.
//
// By definition, the Green's function at the distance r is minus the integral over t > 0 of the mean of
// exp(i k r - t k^2) over the grid's wave numbers. The engine's rules for both integrals are other ones.
#pragma once

#include "bench/validate/validator.h"

namespace fftbench::validation {

template <class Wide>
class FreeSpaceFactor {
 public:
  explicit FreeSpaceFactor(const ValidationSetup& setup);

  // It is fastest row by row.
  std::complex<Wide> operator()(const Coord& at);

 private:
  std::vector<Wide> weights_;  // Of the times.
  std::array<std::vector<Wide>, dims>
      tables_;          // By bin, and then by time. Empty where there is no transform.
  Wide at_origin_ = 0;  // What a constant adds to bin 0.
  bool is_derivative_;

  Coord row_{-1};
  std::vector<Wide> row_weights_;
};

}  // namespace fftbench::validation
