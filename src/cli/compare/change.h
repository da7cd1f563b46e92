// Tells a change in time from noise. Times are compared as logarithms, so that noise is relative.
#pragma once

#include <vector>

namespace fftbench {

// Neither the times nor a list of jobs may be empty.
struct JobSamples {
  std::vector<double> times_s;  // Positive.
  double disturbance = 0;       // The share of that time in which a rank waited for its core.

  bool operator==(const JobSamples&) const = default;
};

enum class NoiseSource { none, samples, jobs };

struct Change {
  double old_s = 0;  // The median of the jobs' medians.
  double new_s = 0;
  double noise = 0;  // Chance explains a ratio of up to 1 + noise, either way.
  NoiseSource source = NoiseSource::none;
  double disturbance = 0;  // Of the busiest job.

  double ratio() const { return new_s / old_s; }
};

// Noisy can't be judged: the machine was busy, or noise may explain a slow-down, or may hide a large one.
enum class Trend { same, noisy, faster, slower };

// A measurement does not differ from itself, so equal sides have neither noise nor disturbance.
Change estimate_change(const std::vector<JobSamples>& old_jobs, const std::vector<JobSamples>& new_jobs);

// `threshold` is a fraction: at 0.1, the new time must be over 1.1 times the old, or under 0.9 times.
Trend trend_of(const Change& change, double threshold);

}  // namespace fftbench
