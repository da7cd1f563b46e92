#include "bench/job/watchdog.h"

#include <fmt/core.h>

#include <mutex>

#include "bench/job/watchdog_state.h"

namespace fftbench {
namespace {

using namespace watchdog;

constexpr double spin_s = 200e-6;  // Between two looks at the other ranks.

std::recursive_mutex activity_mutex;  // A failed allocation asks for the activity, even under this lock.
std::string current_activity;

// The main thread's alone.
double progress_s = 0;
double listened_s = 0;

void listen(double time_s) {
  listened_s = time_s;
  watch->exchange(time_s, progress_s, state.timeout_s);
  if (const auto notice = pulse->receive_abort()) stand_by(*notice);
}

[[noreturn]] void time_out(const std::string& culprit) {
  abort_job(
      ExitCode::machine,
      fmt::format("timed out waiting for {}{}: {} for {:g} s. Check the nodes and the network, or raise "
                  "timeout_s",
                  state.step.load(), activity_note(), culprit, state.timeout_s.load()));
}

// Up to a few milliseconds behind now_s, and cheap enough for inner loops.
double coarse_now_s() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

class Watchdog final : public Watcher {
 public:
  const char* begin_wait(const char* step) override {
    state.active_s = coarse_now_s();
    return state.step.exchange(step);
  }

  void end_wait(const char* outer_step) override {
    made_progress();
    state.step = outer_step;
  }

  void made_progress() override {
    if (pulse == nullptr) return;
    const double time_s = coarse_now_s();
    progress_s = time_s;
    state.active_s.store(time_s, std::memory_order_relaxed);
    if (time_s - listened_s >= ProgressWatch::interval_s(state.timeout_s) || state.ending_signal != 0)
      listen(time_s);
  }

  void still_waiting(double& start_s) override {
    const double time_s = now_s();
    if (pulse == nullptr || time_s - std::max(listened_s, start_s) < spin_s) return;
    if (time_s - std::max(listened_s, start_s) > pause_s) start_s = time_s;
    state.active_s = time_s;
    listen(time_s);
    const ProgressWatch::Finding finding = watch->judge(time_s, start_s, state.timeout_s);
    if (finding == ProgressWatch::Finding::predecessor_stalled) {
      time_out(
          fmt::format("rank {} on {} made no progress", pulse->predecessor(), pulse->predecessor_host()));
    }
    if (finding == ProgressWatch::Finding::deadlock) time_out("no rank made progress");
  }
} the_watchdog;

}  // namespace

Watcher& watchdog::watcher() { return the_watchdog; }

void set_timeout(double seconds) { state.timeout_s = seconds; }

void set_activity(const std::string& activity) {
  const std::lock_guard lock(activity_mutex);
  current_activity = activity;
}

std::string watchdog::activity_note() {
  const std::lock_guard lock(activity_mutex);
  return current_activity.empty() ? "" : fmt::format(" ({})", current_activity);
}

}  // namespace fftbench
