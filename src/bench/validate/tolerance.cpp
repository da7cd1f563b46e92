#include "bench/validate/tolerance.h"

#include <fmt/core.h>

#include <limits>
#include <numbers>

#include "bench/validate/reference.h"
#include "mpi/communicator.h"

namespace fftbench::validation {
namespace {

// Past this tolerance a result is mostly rounding error, and no measure for it.
constexpr double meaningful_tolerance = 0.01;

// A ratio of scales that ordinary noise-like data doesn't reach.
constexpr long double unusual_ratio = 200;

double epsilon(Scalar precision) { return precision == Scalar::float32 ? 0x1p-23 : 0x1p-52; }

long double smallest_step(Scalar precision) {
  if (precision == Scalar::float32) return std::numeric_limits<float>::denorm_min();
  return std::numeric_limits<double>::denorm_min();
}

// How many transforms lie between the input and the result.
int transform_count(const Problem& problem) {
  if (problem.workload == Workload::convolve || problem.open) return 3;
  return problem.has_spectrum() ? 1 : 2;
}

long double product_over_axes(const Problem& problem, const Coord& extents) {
  long double size = 1;
  for (const int dim : problem.axes)
    size *= static_cast<long double>(period_of(problem.kinds[dim], extents[dim]));
  return size;
}

// The RMS, in the spectrum, that a filter's rounding errors are relative to. Errors of either spectrum are
// multiplied by the other: white ones by its RMS, and those that a peak leaves in a few bins by up to its
// peak.
long double filtered_noise(const Magnitude& field, const Magnitude& factor, long double result_rms) {
  const long double peaked = std::min(field.peak * factor.rms, field.rms * factor.peak);
  return std::max({result_rms, field.rms * factor.rms, peaked / 3});
}

// One exchange adds up to 3.3 / 2^bits, where each block has one value that dwarfs the others. A round trip
// has twelve at most. A gradient's solution travels too, and its errors are then differentiated.
double wire_tolerance(const ValidationSetup& setup) {
  const Problem& problem = setup.problem;
  const double tolerance = std::ldexp(16, -problem.wire_bits);
  const std::optional<int> dim = setup.derivative_dim;
  if (!dim || !problem.transforms(*dim)) return tolerance;
  const double highest_wave =
      std::numbers::pi * static_cast<double>(problem.shape[*dim]) / problem.sides[*dim];
  double longest_side = 0;
  for (const int d : problem.axes) longest_side = std::max(longest_side, problem.sides[d]);
  return tolerance * std::max(1.0, highest_wave * longest_side / (4 * std::numbers::pi));
}

}  // namespace

ErrorModel error_model(const ValidationSetup& setup, const Magnitude& input, const FilterTally& filter,
                       const Communicator& world) {
  const Problem& problem = setup.problem;
  ErrorModel model{.rms = input.rms};
  if (!problem.has_transform()) return model;

  const long double size = product_over_axes(problem, transform_lengths(problem));
  const double depth = transform_count(problem) * std::max(std::log2(static_cast<double>(size)), 1.0);
  const bool wired = problem.codes_messages() && world.size() > 1;
  model.tolerance = 4 * epsilon(problem.precision) * std::sqrt(depth) + (wired ? wire_tolerance(setup) : 0);

  model.gain = std::sqrt(size) * norm_factor(problem);
  model.rms = input.rms * model.gain;
  long double noise = model.rms;
  if (!problem.has_spectrum()) {
    // By Parseval's theorem.
    const long double to_output = 1 / std::sqrt(product_over_axes(problem, output_shape(problem)));
    const Magnitude field = total(filter.field, world);
    const Magnitude factor = total(filter.factor, world);
    const long double result_rms = total(filter.result, world).rms;
    model.gain = factor.peak;
    model.field_peak = field.peak;
    model.rms = result_rms * to_output;
    noise = filtered_noise(field, factor, result_rms) * to_output;
    const Index transforms = product(problem.shape) / transform_size(problem);
    if (noise > 0)
      model.concentration = std::min(input.peak / input.rms, std::sqrt(static_cast<long double>(transforms)));
  }
  if (noise == 0) return model;

  const long double underflow =
      smallest_step(problem.precision) * std::sqrt(size) / std::min(input.rms, noise);
  model.cancelled =
      model.tolerance * noise > std::max(meaningful_tolerance, 30 * model.tolerance) * model.rms;
  if (model.cancelled) model.rms = noise;
  // A result that has lost most of its digits to underflow is no pass.
  model.amplification = noise / model.rms * (1 + std::min(underflow, 0.1L) / model.tolerance);
  return model;
}

Limits make_limits(const ErrorModel& model, long double rms, long double peak) {
  const auto tolerance = static_cast<double>(model.tolerance * model.amplification);
  return {.tolerance = tolerance,
          .rms = rms,
          .peak = peak,
          .bin_limit = tolerance * (peak + 4 * model.concentration * rms)};
}

std::optional<std::string> hiding_warning(const ErrorModel& model, const Magnitude& input, long double hidden,
                                          long double typical, long double line_gain) {
  if (model.tolerance == 0 || model.rms == 0) return std::nullopt;
  const std::string passes =
      fmt::format("an error below {:.2g} in one value of the result would pass", hidden);
  if (model.cancelled) {
    return "the right result all but cancels, so errors are relative to the terms that cancel, and small "
           "errors can hide: " +
           passes;
  }
  if (hidden > unusual_ratio * model.tolerance * line_gain * typical || hidden > model.rms / 2) {
    return fmt::format(
        "small errors can hide behind a large mean, a wide range or coarse rounding: {}, which is {:.2g} "
        "times a typical value",
        passes, hidden / typical);
  }
  if (input.peak > unusual_ratio * input.typical) {
    return fmt::format(
        "small errors can hide behind the input's large mean or wide range: {}, and so would one below "
        "{:.2g} in "
        "the input, whose values typically differ by {:.2g}",
        passes, hidden / model.rms * input.rms, input.typical);
  }
  return std::nullopt;
}

}  // namespace fftbench::validation
