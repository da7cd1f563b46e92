#include "bench/measure/burn_in_series.h"

#include "bench/measure/contender.h"
#include "bench/measure/disturbance.h"
#include "bench/measure/sampler.h"
#include "mpi/communicator.h"

namespace fftbench {

// A shorter window would show the scheduler, and not the machine.
BurnInSeries::BurnInSeries(CalledPlan& called, Contender& ours, double duration_s, const Communicator& world)
    : called_(called), ours_(ours), window_s_(std::max(duration_s / 200, 0.5)), world_(world) {}

void BurnInSeries::add_round(double start_s) {
  if (windows_.empty() || start_s >= windows_.back().start_s + window_s_) {
    windows_.push_back({start_s});
    compute_s_.push_back(0);
  }
  ours_.restore();
  const double waited_s = core_wait_s();
  const double round_s = take_sample(world_, [&] {
    compute_s_.back() += called_.run_by_phase(ProgramId::forward).compute_s;
    if (!called_.plan().inverse_phases.empty())
      compute_s_.back() += called_.run_by_phase(ProgramId::inverse).compute_s;
  });
  Window& window = windows_.back();
  window.rounds++;
  window.round_s += round_s;
  window.disturbance += core_wait_s() - waited_s;
  window.end_s = start_s + round_s;
}

std::vector<Window> BurnInSeries::finish() {
  if (windows_.empty()) return {};
  // The end may have left the last window a round or two, which say little.
  if (windows_.size() > 1 && windows_.back().end_s - windows_.back().start_s < window_s_ / 4) {
    Window& before = windows_[windows_.size() - 2];
    before.end_s = windows_.back().end_s;
    before.rounds += windows_.back().rounds;
    before.round_s += windows_.back().round_s;
    before.disturbance += windows_.back().disturbance;
    compute_s_[windows_.size() - 2] += compute_s_.back();
    windows_.pop_back();
    compute_s_.pop_back();
  }
  for (std::size_t i = 0; i < windows_.size(); i++) {
    windows_[i].disturbance = world_.max(std::min(windows_[i].disturbance / windows_[i].round_s, 1.0));
    windows_[i].round_s /= windows_[i].rounds;
    compute_s_[i] /= windows_[i].rounds;
  }
  const double best_s = std::ranges::min(compute_s_);
  for (std::size_t i = 0; i < windows_.size(); i++) {
    const double excess_s = compute_s_[i] - best_s;
    windows_[i].slowest_rank = world_.first_rank(excess_s == world_.max(excess_s));
  }
  return std::move(windows_);
}

}  // namespace fftbench
