// Every wait for another rank or for a GPU goes through here, so that a watcher can tell a stall from work.
#pragma once

#include <mpi.h>

#include <optional>
#include <span>

#include "support/immovable.h"
#include "support/watcher.h"

namespace fftbench {

// Marks a wait for other ranks. It allocates nothing, and `step` must outlive it.
//
// A rank that blocks inside a library can't hear that others are busy, so such a call must itself end within
// the time-out: put a barrier before it. Where there is something to poll, use wait_until.
class Waiting : Immovable {
 public:
  explicit Waiting(const char* step);
  ~Waiting();

  // Gives way to the ranks on the same core. Call it while polling.
  void poll();

 private:
  const char* outer_step_;
  std::optional<double> start_s_;  // Of the first poll, which most waits never come to.
};

template <class Done>
void wait_until(const char* step, Done&& done) {
  Waiting waiting(step);
  while (!done()) waiting.poll();
}

void wait_all(const char* step, std::span<MPI_Request> requests);

// Whether this thread's waits give up the core at once, as they must where ranks outnumber cores.
void set_yielding(bool yielding);

}  // namespace fftbench
