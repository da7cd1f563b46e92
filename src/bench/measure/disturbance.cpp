#include "bench/measure/disturbance.h"

#include <algorithm>
#include <fstream>

namespace fftbench {

double core_wait_s() {
  double running_ns = 0;
  double waiting_ns = 0;
  std::ifstream("/proc/thread-self/schedstat") >> running_ns >> waiting_ns;
  return waiting_ns / 1e9;
}

double DisturbanceWatch::share() const {
  const double waited_s = core_wait_s() - waited_s_;
  return std::min(waited_s / watch_.seconds(), 1.0);
}

}  // namespace fftbench
