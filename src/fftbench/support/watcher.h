#pragma once

namespace fftbench {

// The command's watchdog. The library alone has none, and waits as long as MPI would.
class Watcher {
 public:
  virtual ~Watcher() = default;

  // Returns the step of the wait that this one lies in, for end_wait.
  virtual const char* begin_wait(const char* step) = 0;
  virtual void end_wait(const char* outer_step) = 0;

  // It may move `start_s` on, past a time in which the rank was suspended.
  virtual void still_waiting(double& start_s) = 0;
  virtual void made_progress() = 0;
};

// Set it while no other thread waits.
inline Watcher* the_watcher = nullptr;

// Tells waiting ranks that this one is busy and not stuck. Call it often in long local work; it is cheap.
inline void report_progress() {
  if (the_watcher != nullptr) the_watcher->made_progress();
}

}  // namespace fftbench
