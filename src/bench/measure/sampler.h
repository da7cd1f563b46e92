// Takes timing samples. Each starts behind a barrier, ends when the work is done, and is the slowest rank's.
// Every decision to go on rests on figures that all ranks share, so none leaves a loop alone.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "bench/measure/statistics.h"
#include "support/clock.h"

namespace fftbench {

class Communicator;
class Contender;

double take_sample(const Communicator& world, const std::function<void()>& work);

// Stays busy for twice that time, so that what took it seems three times as slow. Returns the time taken.
double linger(double seconds);

// Samples repeatable work, after one run to warm it up, until the median is steady or `limit_s` has passed.
Timing sample_briefly(const Communicator& world, double limit_s, const std::function<void()>& work);

// One contender's samples, a pair for each round.
struct Series {
  Contender* contender = nullptr;
  bool has_inverse = false;
  std::vector<double> forward_s;
  std::vector<double> inverse_s;
};

struct SamplingRule {
  std::optional<int> warmup;      // Unset: a tenth of `limit_s`.
  std::optional<int> iterations;  // Unset: until every median is steady, or `limit_s` per series has passed.
  double limit_s = 3;
  int fewest = 6;         // That automatic sampling takes, however long they last.
  double brief_s = 0.02;  // Among other contenders, a shorter round is run once more before its sample.
};

// Told how many rounds are done, after each.
using RoundObserver = std::function<void(int)>;

// Returns the number of rounds.
int warm_up(std::span<const Series> all, const SamplingRule& rule, const Communicator& world,
            const RoundObserver& observer);

// Takes rounds of the series in turn, so that a drift in the machine's speed meets all alike. It stops one
// round short, and leaves the last to the caller, who checks its results.
void sample_all_but_last(std::span<Series> all, const SamplingRule& rule, const Communicator& world,
                         const RoundObserver& observer);

}  // namespace fftbench
