// The part of the watchdog that run_with_mpi owns.
#pragma once

#include <thread>

#include "mpi/pulse.h"

namespace fftbench {

// The activity in parentheses after a space, or nothing.
std::string activity_note();

// While it lives, waits are watched and SIGTERM is reported. Its thread covers what the main thread can't:
// signals, and waits that block inside a library.
class WatchdogThread : Immovable {
 public:
  WatchdogThread();  // Collective.
  ~WatchdogThread();

  // Collective. Ends the messages, before MPI_Finalize; the thread goes on watching.
  void stop_listening();

 private:
  Pulse pulse_;
  std::thread thread_;
};

}  // namespace fftbench
