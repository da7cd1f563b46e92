#include "cli/compare/change.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bench/measure/disturbance.h"

namespace fftbench {
namespace {

double quantile(const std::vector<double>& sorted, double share) {
  const double position = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], position - static_cast<double>(below));
}

struct Side {
  std::vector<double> medians;  // Of each job, as logarithms, sorted.
  double variance = 0;          // Of their centre, if the samples' scatter were the only noise.
  double freedom = 0;           // Of that variance.
  double unrest = 0;            // How far another job on that machine might land, as a logarithm.
  double disturbance = 0;

  double jobs() const { return static_cast<double>(medians.size()); }

  double squared_deviations() const {
    const double mean = std::accumulate(medians.begin(), medians.end(), 0.0) / jobs();
    double sum = 0;
    for (const double median : medians) sum += (median - mean) * (median - mean);
    return sum;
  }
};

Side summarize_side(const std::vector<JobSamples>& jobs) {
  // For normal noise, a median's standard error is this times the interquartile range, over sqrt(n).
  // Quartiles ignore the odd sample that the system interrupted.
  constexpr double error_per_range = 0.929;
  constexpr double most_held_up = 0.165;  // Two sides then explain up to 39%.
  Side side;
  for (const JobSamples& job : jobs) {
    std::vector<double> samples = job.times_s;
    std::sort(samples.begin(), samples.end());
    const double error = error_per_range * std::log(quantile(samples, 0.75) / quantile(samples, 0.25));
    const auto count = static_cast<double>(samples.size());
    side.medians.push_back(std::log(quantile(samples, 0.5)));
    side.variance += error * error / count;
    side.freedom += count - 1;
    side.disturbance = std::max(side.disturbance, job.disturbance);
    // A host that is shared holds most samples well above the best, and by another amount in each job.
    const double held_up = std::min(2 * (side.medians.back() - std::log(samples.front())), most_held_up);
    side.unrest =
        std::max({side.unrest, held_up, error / 2 - std::log1p(-std::min(job.disturbance, 0.9)) * 2});
  }
  std::sort(side.medians.begin(), side.medians.end());
  side.variance /= side.jobs() * side.jobs();
  return side;
}

// Near Student's 95% factor, but capped: at 12.7, two jobs against one could hide any slowdown.
double margin(double variance, double freedom) {
  return std::min(3.0, 1.96 + 2.8 / freedom) * std::sqrt(variance);
}

double margin_between_jobs(const Side& a, const Side& b) {
  const double freedom = a.jobs() + b.jobs() - 2;
  const double pooled = (a.squared_deviations() + b.squared_deviations()) / freedom;
  const double by_spread = margin(pooled * (1 / a.jobs() + 1 / b.jobs()), freedom);

  // One wild job inflates the spread. But with three a side, chance seldom puts all of one above the other.
  const double gap = std::max(b.medians.front() - a.medians.back(), a.medians.front() - b.medians.back());
  if (a.jobs() < 3 || b.jobs() < 3 || gap <= 0) return by_spread;
  const double distance = std::abs(quantile(b.medians, 0.5) - quantile(a.medians, 0.5));
  return std::min(by_spread, distance - gap);
}

}  // namespace

Change estimate_change(const std::vector<JobSamples>& old_jobs, const std::vector<JobSamples>& new_jobs) {
  const Side a = summarize_side(old_jobs);
  const Side b = summarize_side(new_jobs);
  Change change{std::exp(quantile(a.medians, 0.5)), std::exp(quantile(b.medians, 0.5))};
  if (old_jobs == new_jobs) return change;
  change.disturbance = std::max(a.disturbance, b.disturbance);
  if (a.freedom + b.freedom > 0) {
    change.noise = std::expm1(margin(a.variance + b.variance, a.freedom + b.freedom));
    change.source = NoiseSource::samples;
  }
  // More samples don't make a job on a restless machine typical of it. Only more jobs do.
  if (const double unrest = std::expm1(a.unrest + b.unrest);
      std::min(a.jobs(), b.jobs()) < 3 && unrest > change.noise) {
    change.noise = unrest;
    change.source = NoiseSource::samples;
  }
  if (a.jobs() + b.jobs() > 2) {
    const double between = std::expm1(margin_between_jobs(a, b));
    if (between >= change.noise) {
      change.noise = between;
      change.source = NoiseSource::jobs;
    }
  }
  return change;
}

Trend trend_of(const Change& change, double threshold) {
  // To rule out every slow-down past the threshold, most machines would need many jobs a side.
  constexpr double most_hidden = 1.4;
  const double ratio = change.ratio();
  if (is_busy(change.disturbance)) return Trend::noisy;
  if (ratio > 1 + threshold) return ratio > 1 + change.noise ? Trend::slower : Trend::noisy;
  if (ratio < 1 - threshold && 1 / ratio > 1 + change.noise) return Trend::faster;
  return ratio * (1 + change.noise) > most_hidden * (1 + threshold) ? Trend::noisy : Trend::same;
}

}  // namespace fftbench
