#include "bench/measure/slowness.h"

#include <algorithm>

#include "bench/measure/disturbance.h"

namespace fftbench {
namespace {

std::vector<RankSpeed> with_data(std::vector<RankSpeed> ranks) {
  std::erase_if(ranks, [](const RankSpeed& rank) { return rank.bytes == 0; });
  std::ranges::sort(ranks, std::less(), &RankSpeed::best_s);
  return ranks;
}

}  // namespace

RankSpeed typical_speed(const std::vector<RankSpeed>& ranks) {
  const std::vector<RankSpeed> sorted = with_data(ranks);
  return sorted.empty() ? RankSpeed{} : sorted[(sorted.size() - 1) / 2];
}

std::vector<int> slow_ranks(const std::vector<RankSpeed>& ranks) {
  // A core whose twin thread is busy can stay 1.6 times slower for seconds, and shorter gaps are jitter.
  constexpr double least_ratio = 1.8;
  constexpr double least_gap_s = 3e-5;
  const RankSpeed typical = typical_speed(ranks);
  std::vector<int> slow;
  for (int rank = 0; rank < std::ssize(ranks); rank++) {
    if (ranks[rank].bytes == 0) continue;
    const double expected_s = typical.best_s * std::max(ranks[rank].bytes / typical.bytes, 1.0);
    if (ranks[rank].best_s > std::max(least_ratio * expected_s, expected_s + least_gap_s))
      slow.push_back(rank);
  }
  std::ranges::sort(slow, std::greater(), [&](int rank) { return ranks[rank].best_s; });
  return slow;
}

double rank_spread(const std::vector<RankSpeed>& ranks) {
  const double typical_s = typical_speed(ranks).best_s;
  return typical_s > 0 ? with_data(ranks).back().best_s / typical_s - 1 : 0;
}

std::vector<Window> quiet_windows(std::vector<Window> windows) {
  std::erase_if(windows, [](const Window& window) { return is_busy(window.disturbance); });
  return windows;
}

double drift(const std::vector<Window>& windows) {
  if (windows.empty()) return 0;
  const auto [best, worst] = std::ranges::minmax(windows, std::less(), &Window::round_s);
  return worst.round_s / best.round_s - 1;
}

std::vector<Spell> slow_spells(const std::vector<Window>& windows) {
  constexpr double least_factor = 2;
  std::vector<Window> sorted = windows;
  std::ranges::sort(sorted, std::less(), &Window::round_s);
  std::vector<Spell> spells;
  bool is_in_spell = false;
  for (const Window& window : windows) {
    const double factor = window.round_s / sorted[sorted.size() / 4].round_s;
    const bool is_slow = factor >= least_factor && !is_busy(window.disturbance);
    if (is_slow && !is_in_spell) spells.push_back({window.start_s});
    is_in_spell = is_slow;
    if (!is_in_spell) continue;
    Spell& spell = spells.back();
    spell.end_s = window.end_s;
    if (factor > spell.factor) spell = {spell.start_s, spell.end_s, factor, window.slowest_rank};
  }
  return spells;
}

}  // namespace fftbench
