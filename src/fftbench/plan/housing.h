// Which of a chain's arrays may lie in the caller's. Those are no larger than their blocks, their gaps are
// not ours, and neighbours may not reach them.
#pragma once

#include "plan/trip.h"

namespace fftbench {

// Adds a copy at an end that neighbours would have to reach, and can't.
void shield_private_ends(Chain& chain, const Strategy& strategy);

// For a placed chain. An array in a buffer of the caller's takes its layout, or else moves to one of ours.
// Where the two ends overlap in any but the plan's own way, none stays.
void respect_ends(Chain& chain, const Strategy& strategy, bool ends_overlap);

// A first trip across the rows needs no gathering if its target interleaves the batch as its source does.
void keep_batch_interleaved(Chain& chain);

// Spares the work buffer of a chain that ends in a real field: see Spill.
void house_spectrum_in_field(Chain& chain, const Strategy& strategy);

}  // namespace fftbench
