// The halo workload: a block's ghost cells are filled from its neighbours, or added to them. Each is the
// other's adjoint.
#pragma once

#include "plan/program_builder.h"

namespace fftbench {

// A rank's block at the input's end or at the output's. The padded one's indices may be out of range.
View halo_view(const Problem& problem, const Grid& grid, bool is_input, int rank);

// From the input to the output, or the other way for an adjoint.
void add_halo_steps(ProgramBuilder& builder);

}  // namespace fftbench
