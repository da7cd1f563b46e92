// What the environment says about how this process was started, before and apart from MPI.
#pragma once

#include <optional>
#include <string>

#include "system/node_resources.h"

namespace fftbench {

// The first of these variables that holds a number.
std::optional<int> number_in(std::initializer_list<const char*> names);

// The rank that the launcher gave this process; 0 without one.
int launcher_rank();

// How the MPI library describes itself, and the --mpi of srun that starts such a library's ranks.
std::string mpi_library_text();
std::string srun_plugin(const std::string& library_text = mpi_library_text());

// Call it before MPI_Init. Gives the remedy if that is likely to abort, and spares a lone process Open MPI's
// daemon and its search for networks.
void prepare_for_mpi();

// Collective. NCCL refuses two ranks on one GPU of one host, so each poses as a host, and they talk by
// sockets.
void let_nccl_share_gpus();

// For a world of one rank: a warning if the job around it has more, else empty.
std::string lone_rank_warning();

// Call it after MPI_Init. Where FFTBENCH_ONE_WORLD is set, it throws MachineError unless the world holds all
// the tasks of srun's step.
void require_one_world();

}  // namespace fftbench
