// The transports that MPI carries. Making one is collective, as is preparing an exchange. Messages may lie in
// host memory or, if MPI is CUDA-aware, on a GPU.
#pragma once

#include <memory>

#include "exec/transport.h"
#include "mpi/communicator.h"

namespace fftbench {

// MPI_Alltoallv or MPI_Ialltoallv, within the grid's rows or columns where an exchange stays there. With
// device pointers, Open MPI gets sends and receives in place of the latter.
std::unique_ptr<Transport> make_all_to_all_transport(const Communicator& world, const Grid& grid,
                                                     bool has_device_pointers = false);

// Nonblocking sends and receives. Its fence is a barrier of the node's hosts.
std::unique_ptr<Transport> make_pairwise_transport(const Communicator& world, const Communicator& node);

// Ask only where a GPU is to be used: an MPI may load the driver to answer.
bool mpi_is_cuda_aware();

}  // namespace fftbench
