// Where a plan's time goes: by phase, by rank, and into the exchange. It is measured in rounds of its own,
// since waiting for the device after each step would slow the samples.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/measure/slowness.h"
#include "bench/measure/statistics.h"
#include "geometry/problem.h"

namespace fftbench {

class CalledPlan;
class Communicator;
class Contender;

// An fft is timed forward and inverse, every other workload as one application.
enum class Direction { forward, inverse, apply };

// Each figure is the largest rank's.
struct PhaseResult {
  std::string name;
  Direction direction = Direction::forward;
  double median_s = 0;
  Index memory_bytes = 0;     // Read plus written.
  Index exchanged_bytes = 0;  // Sent, or moved to or from a neighbour's memory.
};

// Of the forward transform or the application, for the rank that exchanges most.
struct ExchangeResult {
  Index bytes = 0;           // That pass between it and other ranks.
  Index bytes_with_own = 0;  // With the share that an all-to-all would send to itself.
  Index saved_bytes = 0;     // By a narrow wire.
  double seconds = 0;        // In the phases during which data is under way.
  std::optional<Timing> raw_all_to_all;
  std::string raw_backend;
};

struct Profile {
  std::vector<PhaseResult> phases;
  std::vector<double> compute_s;  // By rank, for one round.
  std::vector<double> wait_s;
  std::vector<RankSpeed> speeds;
  std::optional<ExchangeResult> exchange;
};

// Collective. `ours` is the contender of `called`.
Profile profile_plan(const Problem& problem, CalledPlan& called, Contender& ours, int rounds,
                     const Communicator& world);

}  // namespace fftbench
