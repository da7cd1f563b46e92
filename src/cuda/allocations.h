// The three kinds of memory that a GPU rank's buffers lie in. All start as zeros.
#pragma once

#include <vector>

#include "cuda/runtime.h"
#include "exec/device.h"

namespace fftbench {

class Communicator;

std::unique_ptr<Allocation> allocate_local(const Buffer& buffer, cudaStream_t stream);

// Kernels can use it too, at the same address.
std::unique_ptr<Allocation> allocate_pinned(const Buffer& buffer);

// Collective, as is freeing it: every rank of the node maps every other's part by CUDA IPC. `node_ranks` are
// the names by which Allocation::base knows them.
std::unique_ptr<Allocation> allocate_shared(const Buffer& buffer, const Communicator& node,
                                            const std::vector<int>& node_ranks, cudaStream_t stream);

}  // namespace fftbench
