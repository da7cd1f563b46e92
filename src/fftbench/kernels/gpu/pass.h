// One pass over a tile of lines, as a block does it. A barrier lies between all loads of the tile and its
// first store, so a line may overwrite its own input.
#pragma once

#include "kernels/gpu/mapped.h"

namespace fftbench::kernels::gpu {

template <class Real, const PassSpec& P, int Stage, bool Backward>
FFTBENCH_DEVICE void run_middle_stage(const PassArguments& arguments) {
  FFTBENCH_FIXED_IF(P.tile.radix[Stage] > 1) {
    each_thread(P.tile.threads,
                [&](int thread) { middle_stage<Real, P, Stage, Backward>(arguments, thread); });
    barrier();
  }
}

// Rows that an earlier pass left in L2 would otherwise be written back, which costs half a trip.
template <class Real, const PassSpec& P>
FFTBENCH_DEVICE void discard_source(const PassArguments& arguments, const Tile& tile, int thread) {
  // The spec knows only the offsets in a buffer, and a caller's may start within a cache line.
  if (reinterpret_cast<Long>(arguments.sides[source_side]) % 128 != 0) return;
  FFTBENCH_FIXED auto per_line = static_cast<int>(P.sides[source_side].dead_lines);
  FFTBENCH_NO_UNROLL
  for (int flat = thread; flat < per_line * P.tile.lanes; flat += P.tile.threads) {
    const Line line = line_of<P>(tile, {flat / per_line, 0, true});
    if (!line.exists) continue;
    discard_line(Cursor<Real, P, source_side>(arguments, line, 0).address(0) + flat % per_line * Long{128});
  }
}

// One FFT of a mapped pass, from the map of that number to the next.
template <class Real, const PassSpec& P, int Map>
FFTBENCH_DEVICE void run_between_maps(const PassArguments& arguments, const Tile& tile) {
  each_thread(P.tile.threads,
              [&](int thread) { map_into_first_stage<Real, P, Map>(arguments, tile, thread); });
  barrier();
  run_middle_stage<Real, P, 1, false>(arguments);
  run_middle_stage<Real, P, 2, false>(arguments);
  run_middle_stage<Real, P, last_stage, false>(arguments);
  each_thread(P.tile.threads,
              [&](int thread) { map_from_last_stage<Real, P, Map + 1>(arguments, tile, thread); });
}

template <class Real, const PassSpec& P>
FFTBENCH_DEVICE void run_plain_tile(const PassArguments& arguments, const Tile& tile) {
  FFTBENCH_FIXED int action = P.tile.action;
  FFTBENCH_FIXED int threads = P.tile.threads;
  FFTBENCH_FIXED_IF(action == inverse_action) {
    each_thread(threads, [&](int thread) { load_spectrum<Real, P>(arguments, tile, thread); });
  }
  else {
    each_thread(threads, [&](int thread) { load_field<Real, P>(arguments, tile, thread); });
  }
  barrier();
  FFTBENCH_FIXED_IF(P.sides[source_side].dead_lines != 0) {
    each_thread(threads, [&](int thread) { discard_source<Real, P>(arguments, tile, thread); });
  }
  FFTBENCH_FIXED_IF(action != inverse_action) {
    run_middle_stage<Real, P, 1, false>(arguments);
    run_middle_stage<Real, P, 2, false>(arguments);
  }
  FFTBENCH_FIXED_IF(action == convolve_action || action == poisson_action) {
    each_thread(threads, [&](int thread) { filter_spectrum<Real, P>(arguments, tile, thread); });
    barrier();
  }
  FFTBENCH_FIXED_IF(action == forward_action) {
    each_thread(threads, [&](int thread) { store_spectrum<Real, P>(arguments, tile, thread); });
  }
  else {
    run_middle_stage<Real, P, 2, true>(arguments);
    run_middle_stage<Real, P, 1, true>(arguments);
    each_thread(threads, [&](int thread) { store_field<Real, P>(arguments, tile, thread); });
  }
}

template <class Real, const PassSpec& P>
FFTBENCH_DEVICE void run_tile(const PassArguments& arguments, const Tile& tile) {
  FFTBENCH_FIXED_IF(P.tile.map_terms[0] == 0) { run_plain_tile<Real, P>(arguments, tile); }
  else {
    run_between_maps<Real, P, 0>(arguments, tile);
  }
  FFTBENCH_FIXED_IF(keeps_bins(P.tile)) {
    barrier();
    run_between_maps<Real, P, 2>(arguments, tile);
  }
}

// The kernel of a step with one pass: a block for each tile.
template <class Real, const PassSpec& P>
FFTBENCH_DEVICE void run_pass(const KernelArguments& arguments) {
  run_tile<Real, P>(arguments.passes[0], tile_of<P>(0, block_index()));
}

}  // namespace fftbench::kernels::gpu
