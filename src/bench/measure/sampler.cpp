#include "bench/measure/sampler.h"

#include <algorithm>
#include <ctime>
#include <thread>

#include "bench/measure/contender.h"
#include "mpi/communicator.h"
#include "mpi/waiting.h"

namespace fftbench {
namespace {

constexpr double steady_fraction = 0.02;
constexpr int fewest_to_be_steady = 10;
constexpr int most_automatic_samples = 200;
constexpr int most_automatic_warmups = 100;

bool steady(const std::vector<double>& samples_s) {
  return std::ssize(samples_s) >= fewest_to_be_steady && is_steady(samples_s, steady_fraction);
}

bool steady(const Series& series) {
  return steady(series.forward_s) && (!series.has_inverse || steady(series.inverse_s));
}

void sample_round(Series& series, const Communicator& world) {
  Contender& contender = *series.contender;
  contender.restore();
  series.forward_s.push_back(take_sample(world, [&] { contender.forward(); }));
  if (series.has_inverse) series.inverse_s.push_back(take_sample(world, [&] { contender.inverse(); }));
}

void run_round(const Series& series, const Communicator& world) {
  Series discarded{series.contender, series.has_inverse};
  sample_round(discarded, world);
}

double cpu_seconds(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

// OpenMP's threads spin for up to 200 ms after their work, which would slow the next contender.
void let_other_threads_rest() {
  const auto others_s = [] {
    return cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu_seconds(CLOCK_THREAD_CPUTIME_ID);
  };
  constexpr double tick_s = 0.005;  // Longer than the kernel's, at which it counts a running thread's time.
  for (const Stopwatch total; total.seconds() < 0.3;) {
    const double before_s = others_s();
    for (const Stopwatch tick; tick.seconds() < tick_s;) std::this_thread::yield();
    if (others_s() - before_s < tick_s / 4) return;
  }
}

// A brief round is run twice, so that the sample finds its threads awake and its tables in the cache.
void take_turn(const Series& series, double brief_s, const Communicator& world) {
  let_other_threads_rest();
  if (!series.forward_s.empty() && series.forward_s.back() < brief_s) run_round(series, world);
}

}  // namespace

double take_sample(const Communicator& world, const std::function<void()>& work) {
  report_progress();
  world.barrier();
  const Stopwatch watch;
  work();
  return world.max(watch.seconds());
}

double linger(double seconds) {
  const Stopwatch watch;
  while (watch.seconds() < 2 * seconds) report_progress();
  return watch.seconds();
}

Timing sample_briefly(const Communicator& world, double limit_s, const std::function<void()>& work) {
  constexpr int fewest = 3;
  take_sample(world, work);
  const Stopwatch watch;
  std::vector<double> samples_s;
  while (std::ssize(samples_s) < most_automatic_samples && !steady(samples_s)) {
    samples_s.push_back(take_sample(world, work));
    if (std::ssize(samples_s) >= fewest && world.max(watch.seconds()) > limit_s) break;
  }
  return summarize(std::move(samples_s));
}

int warm_up(std::span<const Series> all, const SamplingRule& rule, const Communicator& world,
            const RoundObserver& observer) {
  const Stopwatch watch;
  int rounds = 0;
  while (rounds < rule.warmup.value_or(most_automatic_warmups)) {
    for (const Series& series : all) run_round(series, world);
    observer(++rounds);
    if (!rule.warmup && world.max(watch.seconds()) > rule.limit_s / 10) break;
  }
  return rounds;
}

void sample_all_but_last(std::span<Series> all, const SamplingRule& rule, const Communicator& world,
                         const RoundObserver& observer) {
  const Stopwatch watch;
  const double limit_s = rule.limit_s * static_cast<double>(all.size());
  for (int rounds = 1; rounds < rule.iterations.value_or(most_automatic_samples); rounds++) {
    for (Series& series : all) {
      if (all.size() > 1) take_turn(series, rule.brief_s, world);
      sample_round(series, world);
    }
    observer(rounds);
    if (rule.iterations || rounds + 1 < rule.fewest) continue;
    if (std::all_of(all.begin(), all.end(), [](const Series& series) { return steady(series); })) return;
    if (world.max(watch.seconds()) > limit_s) return;
  }
}

}  // namespace fftbench
