#include "plan/units.h"

#include "plan/defaults.h"

namespace fftbench {

// An ordinary box keeps the caller's unit, since cuFFT spends a trip on each scale.
int unit_exponent(const Problem& problem) {
  const auto [lowest, highest] = wave_range(problem);
  if (!problem.solves() || (std::abs(lowest) <= 8 && highest <= 40)) return 0;
  return -2 * static_cast<int>(std::lround((lowest + highest) / 4));
}

Waves waves_in_unit(const Problem& problem, int dim) {
  if (!problem.transforms(dim)) return {};
  Waves waves = problem.waves(dim);
  waves.points = pass_length(problem, dim);
  const bool is_flat = waves.points == 1 && first_wave(waves.kind) == 0;
  const double padding = static_cast<double>(waves.points) / static_cast<double>(problem.shape[dim]);
  waves.side = is_flat ? default_side : std::ldexp(waves.side, -unit_exponent(problem)) * padding;
  return waves;
}

// Past the largest exponent, no result but zero fits.
double unit_scale(const Problem& problem) {
  const int exponent = unit_exponent(problem) / (problem.workload == Workload::gradient ? 2 : 1);
  return std::ldexp(1.0, std::min(exponent, problem.precision == Scalar::float32 ? 127 : 1023));
}

}  // namespace fftbench
