// The part of the watchdog that run_with_mpi owns.
#pragma once

#include <thread>

#include "bench/job/pulse.h"

namespace fftbench {

// While it lives, waits are watched and a signal to end is reported. Its thread covers what the main thread
// can't: signals, and waits that block inside a library. It never calls MPI.
class WatchdogThread : Immovable {
 public:
  WatchdogThread();  // Collective.
  ~WatchdogThread();

  // Collective. Ends the messages. The thread goes on watching, for the time-out or at least a minute.
  void prepare_to_finalize();

 private:
  Pulse pulse_;
  ProgressWatch watch_;
  std::thread thread_;
};

}  // namespace fftbench
