#include "geometry/problem.h"

#include <cmath>

namespace fftbench {

namespace {

Index all_bins(const Problem& problem, int dim) {
  return dim == problem.halved_dim() ? problem.shape[dim] / 2 + 1 : problem.shape[dim];
}

Index kept_bins(const Problem& problem, int dim) {
  const std::optional<Index> largest = problem.cutoff[dim];
  if (!largest) return all_bins(problem, dim);
  const bool has_both_signs = problem.kinds[dim] == AxisKind::fft && dim != problem.halved_dim();
  return std::min((has_both_signs ? 2 : 1) * *largest + 1, all_bins(problem, dim));
}

}  // namespace

std::optional<int> Problem::halved_dim() const {
  std::optional<int> last;
  for (const int dim : axes) {
    if (real && kinds[dim] == AxisKind::fft) last = dim;
  }
  return last;
}

bool Problem::has_cutoff() const {
  return std::ranges::any_of(axes, [&](int dim) { return kept_bins(*this, dim) < all_bins(*this, dim); });
}

Coord spectrum_shape(const Problem& problem) {
  Coord shape{};
  for (int dim = 0; dim < dims; dim++) shape[dim] = kept_bins(problem, dim);
  return shape;
}

Coord output_shape(const Problem& problem) {
  Coord shape = problem.has_spectrum() ? spectrum_shape(problem) : problem.shape;
  if (problem.workload == Workload::gradient) shape[batch_dim] *= component_count;
  if (problem.workload == Workload::convolve && problem.linear) {
    for (const int dim : problem.axes) shape[dim] += problem.kernel_shape[dim] - 1;
  }
  return shape;
}

Index transform_size(const Problem& problem) {
  Index size = 1;
  for (const int dim : problem.axes) size *= problem.shape[dim];
  return size;
}

double period_size(const Problem& problem) {
  double size = 1;
  for (const int dim : problem.axes)
    size *= static_cast<double>(period_of(problem.kinds[dim], problem.shape[dim]));
  return size;
}

WaveRange wave_range(const Problem& problem) {
  std::optional<WaveRange> range;
  for (const int dim : problem.axes) {
    const auto points = static_cast<double>(problem.shape[dim]);
    if (points == 1 && first_wave(problem.kinds[dim]) == 0 && !problem.open) continue;
    const double lowest = std::log2(std::numbers::pi) - std::log2(problem.sides[dim]);
    const WaveRange own{lowest, lowest + std::log2(points)};
    range =
        range ? WaveRange{std::min(range->lowest, own.lowest), std::max(range->highest, own.highest)} : own;
  }
  return range.value_or(WaveRange{});
}

double forward_scale(const Problem& problem) {
  const double size = period_size(problem);
  if (problem.norm == Norm::backward) return 1;
  return problem.norm == Norm::ortho ? 1 / std::sqrt(size) : 1 / size;
}

std::vector<Box> result_boxes(const Problem& problem) {
  const Coord shape = output_shape(problem);
  std::vector<Box> boxes = problem.input.boxes;
  for (Box& box : boxes) {
    box.hi[batch_dim] = shape[batch_dim];
    for (int d = 1; d < dims && !box.empty(); d++) {
      if (box.hi[d] == problem.shape[d]) box.hi[d] = shape[d];
    }
  }
  return boxes;
}

Box with_halos(Box box, const Problem& problem) {
  for (int d = 0; d < dims && !box.empty(); d++)
    box = with_range(box, d, box.lo[d] - problem.halo_width[d], box.hi[d] + problem.halo_width[d]);
  return box;
}

}  // namespace fftbench
