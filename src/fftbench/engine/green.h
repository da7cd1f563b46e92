// The factor of a solve in free space: the spectrum of its Green's function on the padded grid.
//
// The field is taken to hold no wave past the grid's Nyquist limit. The function is then the inverse
// transform of -1/k^2 over the grid's own wave numbers, which is exact for such a field, at any distance. As
// 1/k^2 is the integral of exp(-t k^2) over all t > 0, it is a sum of about a hundred products of one
// function for each axis, and so is its spectrum. So a rank makes its part without any message or larger
// grid, whatever the box.
#pragma once

#include "exec/device.h"

namespace fftbench {

// Real and even, in the unit of plan/units.h. With a derivative, the factor is this times i k along that
// axis.
Source green_spectrum(const Problem& problem, std::optional<int> derivative_dim = {});

// Local. Fills the views in Plan::green.
void load_green(const Problem& problem, const Plan& plan, Device& device, const Memory& memory);

}  // namespace fftbench
