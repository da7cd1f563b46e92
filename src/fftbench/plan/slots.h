// Places a chain's arrays in buffers. A trip works in place where it can; otherwise the data alternates
// between the output's buffer and one work buffer. So a plan needs three fields at most, and two in place.
#pragma once

#include "plan/trip.h"

namespace fftbench {

// Whether each line or plane can overwrite its own input, given real rows that are padded.
bool can_work_in_place(const Trip& trip);

// Each puts a trip that copies between that end of the chain and an array of ours.
void prepend_copy(Chain& chain);
void append_copy(Chain& chain);

// From the input's buffer to the output's, which in place is the same. It may append a copy.
void place_chain(Chain& chain, bool in_place);

// From a padded kernel of ours to its spectrum, which is placed already.
void place_kernel_chain(Chain& chain);

}  // namespace fftbench
