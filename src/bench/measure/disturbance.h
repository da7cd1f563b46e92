// How much of a stretch of time a thread spent waiting for its core, and from which share its times are void.
#pragma once

#include "support/clock.h"

namespace fftbench {

// Below it, most samples are untouched, and so is their median.
constexpr double busy_disturbance = 0.2;

inline bool is_busy(double disturbance) { return disturbance > busy_disturbance; }

// The time for which this thread has waited for a core, or 0 if the system doesn't say.
double core_wait_s();

class DisturbanceWatch {
 public:
  // This thread's, since the watch was made.
  double share() const;

 private:
  Stopwatch watch_;
  double waited_s_ = core_wait_s();
};

}  // namespace fftbench
