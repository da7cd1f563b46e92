// What the planner must know of the CPU engines.
#pragma once

#include "plan/step.h"

namespace fftbench {

// A native line takes 128 bytes of scratch per element, whatever the precision.
constexpr Index cpu_longest_native = Index{1} << 20;

// Whether a plane is small enough to be finished while it stays in the caches. A few long rows fill too few
// lanes, and go faster beside those of other planes.
inline bool cpu_can_fuse(const Pass& inner, const Pass& outer, Scalar precision) {
  constexpr Index largest_plane_bytes = Index{17} << 20;
  if (outer.length * bytes_of(precision) < 48 && inner.length >= 256) return false;
  return inner.bins() * outer.length * 2 * bytes_of(precision) <= largest_plane_bytes;
}

// Per thread. The panel of a single pass is about as large as the L2 cache: long runs in memory count for
// more than staying within it. A convolve or poisson step has two.
constexpr Index cpu_panel_bytes = Index{560} << 10;

inline Index cpu_scratch_estimate(const Transform& step) {
  const Pass& first = step.passes.front();
  const Index line_bytes = 128 * std::max(first.length, step.passes.back().length);
  const Index plane_bytes = first.bins() * step.passes.back().length * 2 * bytes_of(step.precision);
  if (step.passes.size() > 1) return 3 * line_bytes + plane_bytes;
  const Index panels = step.action == Action::convolve || step.action == Action::poisson ? 2 : 1;
  return 3 * line_bytes +
         panels * std::min(cpu_panel_bytes, step.source.front().box.count() /
                                                step.source.front().box.extent(first.dim) * line_bytes);
}

}  // namespace fftbench
