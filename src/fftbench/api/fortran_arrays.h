// How a Fortran array holds a block. Each function throws InputError for one that can't.
#pragma once

#include "api/fortran.h"
#include "engine/caller_arrays.h"

namespace fftbench {

// An array with the block's extents lies as its own strides say. Any other must be contiguous, and lies as
// the plan's block does. Extents are not checked where `is_shaped_for_other`: in place, one array is both.
CallerArray fortran_operand(const fftbench_array& array, const View& block, const char* name,
                            const Choice& choice, bool is_shaped_for_other);

void check_fortran_workspace(const fftbench_array& array, Index bytes);

}  // namespace fftbench
