// The caller's two arrays, and how a chain is joined to them.
#pragma once

#include "plan/trip.h"

namespace fftbench {

// For a problem that is on its grid. An array that is left to the plan is not yet laid out.
Ends callers_ends(const Problem& problem, const Strategy& strategy);

// What a chain begins or ends with: the caller's array, or one of ours where that is in boxes.
Array on_chain(const Array& end);

// For a placed chain whose source is in the input's buffer and whose result in the output's: gives it the
// buffers of those two arrays, or ours in their stead.
void join(Chain& chain, const Array& source, const Array& result, const Problem& problem,
          const Strategy& strategy);

}  // namespace fftbench
