// Times the plain rounds of a burn-in, and adds them up in windows.
#pragma once

#include "bench/measure/called_plan.h"
#include "bench/measure/slowness.h"

namespace fftbench {

class Communicator;
class Contender;

class BurnInSeries {
 public:
  // `ours` is the contender of `called`.
  BurnInSeries(CalledPlan& called, Contender& ours, double duration_s, const Communicator& world);

  // Collective. Runs a round that starts at that time of the burn-in.
  void add_round(double start_s);

  // Collective.
  std::vector<Window> finish();

 private:
  CalledPlan& called_;
  Contender& ours_;
  double window_s_;
  const Communicator& world_;
  std::vector<Window> windows_;    // Until the end they hold sums, and not means.
  std::vector<double> compute_s_;  // This rank's, in each.
};

}  // namespace fftbench
