// The transports that MPI carries. Making one is collective, as is preparing an exchange. Views may be in
// host memory or, if MPI is CUDA-aware, on a GPU.
#pragma once

#include <memory>

#include "exec/transport.h"
#include "mpi/communicator.h"
#include "mpi/parcels.h"

namespace fftbench {

ParcelRules host_parcel_rules();
ParcelRules gpu_parcel_rules();

// Nonblocking all-to-all calls, within the grid's rows or columns where an exchange stays there.
std::unique_ptr<Transport> make_all_to_all_transport(const Communicator& world, const Communicator& node,
                                                     const Grid& grid, const ParcelRules& rules);

// Nonblocking sends and receives.
std::unique_ptr<Transport> make_pairwise_transport(const Communicator& world, const Communicator& node,
                                                   const ParcelRules& rules);

bool mpi_is_cuda_aware();

}  // namespace fftbench
