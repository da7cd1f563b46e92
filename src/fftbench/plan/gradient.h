// The trips of a gradient. Each component is a Poisson solve in which one inverse pass differentiates, so all
// share the forward trips, and each shares the inverse ones up to that pass. With open boundaries each
// has a factor of its own, and so they share none of those.
#pragma once

#include "plan/trip.h"

namespace fftbench {

// From the arranged chain of a Poisson solve that is out of place. A trip's source is then any earlier
// target.
Chain branched_for_gradient(const Chain& solve);

// Its adjoint, from such a chain that runs the other way: the sum of a solve for each component.
Chain summed_for_adjoint(const Chain& solve);

// Whether any trip makes that component. One without a pass of its own is zero.
bool has_component(const Chain& gradient, int component);

}  // namespace fftbench
