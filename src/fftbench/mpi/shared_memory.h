// Host memory that every rank of a node can load from and store to.
//
// Each rank's part is a file in memory that all of them map. Unlike an MPI window, it can fail on one rank
// without stranding the others, can lie on huge pages, and is freed with no collective call.
#pragma once

#include <optional>

#include "exec/host_memory.h"
#include "mpi/communicator.h"

namespace fftbench {

// Collective; each rank gives its own size, which may be 0, and `node_ranks` has each one's world rank. The
// memory is zeroed. Throws MachineError on every rank of the node.
std::unique_ptr<Allocation> allocate_shared(const Communicator& node, const std::vector<int>& node_ranks,
                                            Index bytes, const Spread& spread = on_this_thread);

// Where the files lie, and the room left there if that can be known.
std::string shared_memory_folder();
std::optional<Index> shared_memory_free_bytes();

// Those that this user's jobs have left there, by being killed while they allocated.
void remove_abandoned_shared_files();

}  // namespace fftbench
