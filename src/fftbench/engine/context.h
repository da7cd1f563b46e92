// What the plans on one communicator share: a job, with its threads and NCCL, and the pool of memory.
#pragma once

#include "engine/memory_pool.h"

namespace fftbench {

class Context : Immovable {
  std::optional<Job> own_job_;

 public:
  // Collective. It lasts while a plan holds it. If MPI isn't running or `comm` is unfit, it throws on this
  // rank.
  static std::shared_ptr<Context> of(MPI_Comm comm);

  explicit Context(MPI_Comm comm) : job(own_job_.emplace(comm)) {}
  explicit Context(Job& outliving) : job(outliving) {}

  Job& job;
  MemoryPool pool{job};
  std::mutex mutex;  // Held for all that is collective on the job's own communicators.
};

// Throws InputError unless it runs.
void require_mpi();

}  // namespace fftbench
