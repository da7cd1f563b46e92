// Tells slow ranks and slow spells from a machine's usual noise.
#pragma once

#include <vector>

namespace fftbench {

// What a rank computes in a round. Noise only adds time, so its best round shows what it can do.
struct RankSpeed {
  double best_s = 0;
  double bytes = 0;  // That it moves; 0 for a rank without data.
};

// Those that take clearly longer than the typical rank, by more than a larger block explains. The slowest is
// first.
std::vector<int> slow_ranks(const std::vector<RankSpeed>& ranks);

// The median over the ranks that have data. Of two middle ones it is the lower, lest half of the ranks hide.
RankSpeed typical_speed(const std::vector<RankSpeed>& ranks);

// The slowest rank's time over the median, less 1.
double rank_spread(const std::vector<RankSpeed>& ranks);

// A stretch of a burn-in.
struct Window {
  double start_s = 0;
  double end_s = 0;
  int rounds = 0;
  double round_s = 0;      // Their mean, in which one long stall counts.
  int slowest_rank = 0;    // Whose computing was furthest above its own best.
  double disturbance = 0;  // Of the rank that waited longest for its core.
};

// Those in which the machine was not busy.
std::vector<Window> quiet_windows(std::vector<Window> windows);

// The slowest window's round over the best one's, less 1.
double drift(const std::vector<Window>& windows);

// Quiet windows in a row that are far slower than the faster quarter of all.
struct Spell {
  double start_s = 0;
  double end_s = 0;
  double factor = 0;  // Of its worst window.
  int rank = 0;
};

std::vector<Spell> slow_spells(const std::vector<Window>& windows);

}  // namespace fftbench
