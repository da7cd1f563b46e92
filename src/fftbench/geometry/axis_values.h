// What the indices along one axis stand for, in the caller's units.
#pragma once

#include <span>

#include "geometry/problem.h"

namespace fftbench {

enum class Quantity {
  coordinate,   // Of a point of the field.
  wave_number,  // Of a bin of the spectrum; 0 along an axis that isn't transformed.
  weight,       // How many bins of the whole spectrum it stands for along this axis.
};

// For the indices from `first` on. Throws InputError for a quantity of a spectrum that the caller never sees.
void fill_axis_values(Quantity quantity, const Problem& problem, int dim, Index first,
                      std::span<double> values);

}  // namespace fftbench
