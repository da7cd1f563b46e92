#include "mpi/waiting.h"

#include <sched.h>

#include "mpi/errors.h"
#include "support/clock.h"

namespace fftbench {
namespace {

thread_local bool yields_at_once = false;

}  // namespace

void set_yielding(bool yielding) { yields_at_once = yielding; }

Waiting::Waiting(const char* step)
    : outer_step_(the_watcher != nullptr ? the_watcher->begin_wait(step) : nullptr) {}

Waiting::~Waiting() {
  if (the_watcher != nullptr) the_watcher->end_wait(outer_step_);
}

void Waiting::poll() {
  constexpr double spin_s = 200e-6;
  if (!start_s_) start_s_ = now_s();
  if (yields_at_once || now_s() - *start_s_ > spin_s) sched_yield();
  if (the_watcher != nullptr) the_watcher->still_waiting(*start_s_);
}

void wait_all(const char* step, std::span<MPI_Request> requests) {
  std::size_t next = 0;
  wait_until(step, [&] {
    for (; next < requests.size(); next++) {
      int done = 0;
      check_mpi(MPI_Test(&requests[next], &done, MPI_STATUS_IGNORE), step);
      if (done == 0) return false;
      if (next + 1 < requests.size()) report_progress();
    }
    return true;
  });
}

}  // namespace fftbench
