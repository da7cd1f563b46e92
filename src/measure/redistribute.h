// Moves a baseline's result into the boxes of our plan, so that one validator and one reference judge both.
#pragma once

#include <vector>

#include "geometry/host_block.h"

namespace fftbench {

class Communicator;

// Collective. Returns `scale` times the values of `box`, dense, in `spare`. The ranks' blocks must cover it,
// and may have any strides, along the inner dimension too.
HostBlock redistribute(const HostBlock& block, double scale, const Box& box, std::vector<std::byte>& spare,
                       const Communicator& world);

}  // namespace fftbench
