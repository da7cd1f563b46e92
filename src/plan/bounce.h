// Passes a GPU's messages through a bounce buffer where they can't be sent as they lie: all of them if MPI
// needs host memory, else those that would fall into very many short runs.
#pragma once

#include "plan/program_builder.h"

namespace fftbench {

void bounce_messages(ProgramBuilder& builder);

}  // namespace fftbench
