// Random values for the keys that few problems have.
#pragma once

#include <random>

#include "geometry/grid.h"
#include "geometry/problem.h"

namespace fftbench::testing {

inline void add_axis_keys(Problem& problem, const Grid& grid, unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](Index limit) { return static_cast<Index>(random() % limit); };
  const bool solves = problem.workload == Workload::poisson || problem.workload == Workload::gradient;
  const bool all_real = below(3) == 0;
  problem.open = solves && problem.axes.size() > 1 && below(3) == 0;
  const double unit = below(3) == 0 ? std::pow(10, below(25) - 12) : 1;
  for (const int dim : problem.axes) {
    const Index n = problem.shape[dim];
    if (shows_spectrum(problem.workload) && (all_real || below(2) == 0))
      problem.kinds[dim] = static_cast<AxisKind>(n == 1 ? 2 + below(7) : 1 + below(8));
    if (shows_spectrum(problem.workload) && below(3) == 0)
      problem.cutoff[dim] = below(problem.kinds[dim] == AxisKind::fft ? n / 2 + 1 : n);
    if (problem.workload == Workload::poisson && !problem.open && (all_real || below(2) == 0))
      problem.kinds[dim] =
          std::array{AxisKind::dct2, AxisKind::dst2, AxisKind::dct4, AxisKind::dst4}[below(4)];
    if (solves) problem.sides[dim] = static_cast<double>(4 + below(4)) * unit;
  }
  problem.second_order = solves && !problem.open && below(2) == 0;
  problem.halo_adds = problem.workload == Workload::halo;
  problem.in_place = problem.in_place && problem.workload != Workload::gradient;
  if (below(3) != 0) return;
  Coord counts{1, 1, 1, 1};
  for (const int ranks : grid) counts[1 + below(3)] *= ranks;
  for (Index rank = 0; rank < product(counts); rank++) {
    Box& box = problem.input.boxes.emplace_back(whole(problem.shape));
    for (int d = 1; d < dims; d++)
      box = split(box, d, counts[d], rank / dense_strides(counts)[d] % counts[d]);
  }
}

}  // namespace fftbench::testing
