// How much of a node's CPUs a rank has to itself.
#pragma once

#include <vector>

#include "mpi/communicator.h"

namespace fftbench {

// Collective. A CPU in several ranks' masks is divided evenly, and so is a cgroup's quota.
// It is no more than what SLURM granted the task.
double own_cpu_share(const Communicator& node, const std::vector<int>& mask);

}  // namespace fftbench
