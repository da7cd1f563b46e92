// What the ranks that make a plan must agree on. Both functions are collective, and throw on every rank.
#pragma once

#include "config/request.h"
#include "mpi/communicator.h"

namespace fftbench {

// Throws InputError, which names a key, unless every rank has the same request.
void require_same_request(const Request& request, const Communicator& world);

// Every rank's box of the array of that name, with the whole batch; none if no rank gives one. Throws
// InputError unless they tile it.
std::vector<Box> tiling_boxes(const std::optional<Box>& own, const char* name, const Coord& shape,
                              const Request& request, const Communicator& world);

}  // namespace fftbench
