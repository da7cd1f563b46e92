// Turns a chain of trips into one rank's steps.
//
// A transform reads and writes each block where it lies if it can reach it: a rank's own block, and with the
// peer backend its neighbours'. Any other block is a message between the array as it lies and either its
// final place or a ring of chunk-sized slots, so that no trip is spent on packing.
#pragma once

#include "plan/program_builder.h"
#include "plan/trip.h"

namespace fftbench {

void add_chain_steps(const Chain& chain, ProgramBuilder& builder);

}  // namespace fftbench
