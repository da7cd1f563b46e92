// The steps between a chain's ends and the caller's arrays, where those are not on the grid.
#pragma once

#include "plan/program_builder.h"
#include "plan/trip.h"

namespace fftbench {

// Where a trip finds a part of an array that is in bricks. No view is empty.
std::vector<View> brick_views(const Array& array, const Box& part, const ProgramBuilder& builder);

// One exchange between any two splits of an array. The two may share a buffer.
void add_reshape(const Array& from, const Array& to, ProgramBuilder& builder);

// A chain, with the reshaping from `source` before it and to `result` after it, unless it has those as its
// ends.
void add_steps_between(const Array& source, const Chain& chain, const Array& result, ProgramBuilder& builder);

// The caller's part of the kernel that `padded` is to hold.
View kernel_view(const Array& padded, const Problem& problem, int rank);

// Pads and broadcasts it.
void add_kernel_steps(const Array& padded, ProgramBuilder& builder);

// The same two for multiply, whose kernel is the factor of the middle trip without the bins that are dropped.
View multiplier_view(const Trip& middle, const Problem& problem, int rank);
void add_multiplier_steps(const Trip& middle, ProgramBuilder& builder);

}  // namespace fftbench
