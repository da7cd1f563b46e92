// What the planner must know of the CPU engines.
#pragma once

#include "geometry/smooth.h"
#include "plan/step.h"

namespace fftbench {

// A vector of lines takes 128 bytes of scratch per element, whatever the precision, and Bluestein's method
// five times that. Long lines go one by one instead, each folded into a matrix.
inline bool cpu_folds(const Pass& pass, bool is_contiguous, Index lines) {
  const Index elements = (pass.real && pass.length % 2 == 0 ? pass.length / 2 : pass.fft_length());
  const Index scratch_elements = is_smooth(pass.fft_length()) ? elements : 4 * elements;
  if (elements < 1024) return false;
  if (is_contiguous) return scratch_elements >= 8192 || lines < 8;
  return scratch_elements > (lines < 64 ? 32768 : 1 << 20);
}

inline bool cpu_lines_are_few_and_long(Index lines, Index length) { return lines < 8 && length >= 4096; }

inline bool cpu_folds(const Transform& step) {
  const Pass& pass = step.passes.front();
  const View& source = step.source.front();
  const Index lines = source.box.count() / source.box.extent(pass.dim);
  return step.passes.size() == 1 && (cpu_lines_are_few_and_long(lines, pass.length) ||
                                     cpu_folds(pass, source.strides[pass.dim] == 1, lines));
}

// Strided lines that are to be folded are gathered together, so that a cache line is fetched once.
inline Index cpu_gathered_lines(const Pass& pass, Scalar precision) {
  const Index bin_bytes = 2 * bytes_of(precision);
  return std::clamp<Index>((Index{4} << 20) / (pass.fft_length() * bin_bytes), 1, 64 / bin_bytes);
}

// An array up to this size for each thread is taken to stay in the caches.
constexpr Index cpu_cached_bytes = Index{8} << 20;

// A larger plane leaves a core's own caches, and then two trips are faster than one.
constexpr Index cpu_largest_plane_bytes = Index{3} << 20;

// Whether a plane is small enough to be finished while it stays in the caches. A few long rows fill too few
// lanes, and go faster beside those of other planes.
inline bool cpu_can_fuse(const Pass& inner, const Pass& outer, Element between) {
  if (cpu_folds(inner, true, outer.length) || cpu_folds(outer, false, inner.bins())) return false;
  if (outer.length * bytes_of(between.scalar) < 48 && inner.length >= 256) return false;
  return inner.kept() * outer.length * between.bytes() <= cpu_largest_plane_bytes;
}

inline Index cpu_narrow_planes_bytes(const Pass& inner, const Pass& outer) {
  return 128 * inner.bins() * outer.length;
}

constexpr Index cpu_most_narrow_bins = 20;

// Whether planes go faster one to a lane than row by row. The two ways tie at about 25 bins.
inline bool cpu_planes_are_narrow(const Pass& inner, const Pass& outer, Index planes) {
  return planes >= 16 && inner.bins() <= cpu_most_narrow_bins &&
         cpu_narrow_planes_bytes(inner, outer) <= Index{17} << 20;
}

// Whether planes that are cut after that many rows are as fast as whole ones. Of the kernels for narrow
// planes only the sweeps take parts, and each part must fill a vector.
inline bool cpu_takes_planes_in_parts(const Pass& inner, const Pass& outer, Index rows) {
  constexpr Index vector_elements = 8;
  const bool can_sweep = inner.length % 2 == 0 && is_smooth(inner.length) && is_smooth(outer.length);
  return inner.bins() > cpu_most_narrow_bins ||
         (can_sweep && std::min(rows, outer.length - rows) * inner.bins() >= vector_elements);
}

// Per thread. The panel of a single pass shares the L2 cache with the strip that it came from, and with the
// next. A convolve or poisson step has two.
constexpr Index cpu_panel_bytes = Index{330} << 10;

inline Index cpu_scratch_of_a_thread(const Transform& step) {
  const Pass& first = step.passes.front();
  const Pass& last = step.passes.back();
  const Box& box = step.source.front().box;
  const Index lines = box.count() / box.extent(first.dim);
  const Index bins_bytes =
      (first.is_mapped() ? 2 * first.fft_length() : first.bins()) * 2 * bytes_of(step.precision);
  if (step.engine == Engine::vendor)
    return std::max(2 * bins_bytes * (first.dim == inner_dim ? 1 : std::min<Index>(lines, 8)),
                    cpu_panel_bytes);
  if (cpu_folds(step)) {
    // The panel, and any copies: for Bluestein's method, with its tables; of a strided or odd line; for a
    // factor.
    const bool is_odd_real = first.real && first.length % 2 != 0;
    const bool is_strided = step.source.front().strides[first.dim] != 1;
    const bool multiplies = step.action == Action::convolve || step.action == Action::poisson;
    const Index line_bytes = is_odd_real ? 2 * bins_bytes : bins_bytes;
    const Index copies =
        is_strided ? std::min(lines, cpu_gathered_lines(first, step.precision)) : Index{multiplies};
    return line_bytes * (is_smooth(first.length) ? 9 : 33) / 8 + (is_odd_real ? line_bytes : 0) +
           copies * bins_bytes + std::min(line_bytes, 2 * cpu_panel_bytes);
  }
  const Index line_bytes = 128 * std::max(first.fft_length(), last.fft_length());
  if (step.passes.size() > 1) {
    if (cpu_planes_are_narrow(first, last, lines / box.extent(last.dim)))
      return line_bytes + cpu_narrow_planes_bytes(first, last);
    const Element between{step.precision, is_complex_between_passes(step)};
    return 3 * line_bytes + first.kept() * last.length * between.bytes() +
           (first.is_mapped() || last.is_mapped() ? cpu_panel_bytes : 0);
  }
  const Index panels = step.action == Action::convolve || step.action == Action::poisson ? 2 : 1;
  return 3 * line_bytes + panels * std::min(cpu_panel_bytes, lines * line_bytes);
}

// Threads beyond the lines, or the vectors of lines, have no work and no scratch.
inline Index cpu_scratch_estimate(const Transform& step, int threads) {
  const Box& box = step.source.front().box;
  Index items = box.count();
  for (const Pass& pass : step.passes) items /= box.extent(pass.dim);
  if (step.passes.size() == 1 && step.engine == Engine::native && !cpu_folds(step))
    items = ceil_div(items, 64 / bytes_of(step.precision));
  return std::min<Index>(threads, items) * cpu_scratch_of_a_thread(step);
}

}  // namespace fftbench
