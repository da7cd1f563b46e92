// One pass over a stored array, shared among the ranks, for what its values imply.
#pragma once

#include "bench/input/case_data.h"

namespace fftbench {

// Collective; the ranks' boxes tile the array. Adds warnings to `data`. Throws, alike on every rank, for a
// value that isn't finite or that the case's precision can't hold.
void scan_array(const StoredArray& array, const Box& box, CaseData& data, const Communicator& world);

}  // namespace fftbench
