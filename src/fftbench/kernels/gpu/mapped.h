// A pass that is a forward FFT between two sparse maps, as one thread does its ends. The first map is part of
// the loads. For the second, the last stage leaves its bins in shared memory.
#pragma once

#include "kernels/gpu/spectrum.h"

namespace fftbench::kernels::gpu {

// Output i of a map whose inputs are value_at(index).
template <class Real, const PassSpec& P, int Map, class ValueAt>
FFTBENCH_DEVICE Complex<Real> mapped_value(const PassArguments& arguments, int i, ValueAt value_at) {
  FFTBENCH_FIXED int terms = P.tile.map_terms[Map];
  const char* indices = arguments.maps[Map] + sizeof(Complex<Real>) * terms * P.tile.map_sizes[Map];
  Complex<Real> sum{0, 0};
  FFTBENCH_UNROLL
  for (int t = 0; t < terms; t++) {
    sum = sum + multiply(value_at(read_table<int>(indices, terms * i + t)),
                         read_table<Complex<Real>>(arguments.maps[Map], terms * i + t));
  }
  return sum;
}

template <class Real, const PassSpec& P, int Map, class ValueAt>
struct MappedSource {
  const PassArguments& arguments;
  int index;
  ValueAt value_at;

  FFTBENCH_DEVICE Complex<Real> load(int offset) const {
    return mapped_value<Real, P, Map>(arguments, index + offset, value_at);
  }
};

template <const PassSpec& P>
FFTBENCH_DEVICE int bin_place(int lane, int k) {
  return P.tile.bins_start + (P.tile.across != 0 ? k * P.tile.lanes + lane : lane * P.tile.map_sizes[1] + k);
}

// Map 0 reads the source, and map 2 the bins that a pass with a factor has kept.
template <class Real, const PassSpec& P, int Map>
FFTBENCH_DEVICE void map_into_first_stage(const PassArguments& arguments, const Tile& tile, int thread) {
  first_stage<Real, P>(arguments, tile, thread, [&](const Item& item) {
    const Cursor<Real, P, source_side> source(arguments, line_of<P>(tile, item), 0);
    const int lane = item.lane;
    const auto value_at = [=](int index) {
      return Map == 0 ? source.load(index) : read_shared<Complex<Real>>(bin_place<P>(lane, index));
    };
    return MappedSource<Real, P, Map, decltype(value_at)>{arguments, item.index, value_at};
  });
}

// Map 1 of a pass with a factor makes its bins, and the last map of any pass its target.
template <class Real, const PassSpec& P, int Map>
FFTBENCH_DEVICE void map_from_last_stage(const PassArguments& arguments, const Tile& tile, int thread) {
  FFTBENCH_FIXED int count = P.tile.map_sizes[Map];
  FFTBENCH_FIXED int spacing = P.tile.length / P.tile.radix[last_stage];
  FFTBENCH_NO_UNROLL
  for (int flat = thread; flat < count * P.tile.lanes; flat += P.tile.threads) {
    const Item item = P.tile.across != 0 ? Item{flat % P.tile.lanes, flat / P.tile.lanes, true}
                                         : Item{flat / count, flat % count, true};
    const Line line = line_of<P>(tile, item);
    if (!line.exists) continue;
    const Complex<Real> value = mapped_value<Real, P, Map>(arguments, item.index, [&](int k) {
      return read_shared<Complex<Real>>(slot_of(P.tile, last_stage, item.lane, k % spacing).first +
                                        k / spacing * P.tile.pitch[last_stage]);
    });
    FFTBENCH_FIXED_IF(Map == 1 && keeps_bins(P.tile)) {
      write_shared(bin_place<P>(item.lane, item.index), Filter<Real, P>(arguments, line)(item.index, value));
    }
    else {
      Cursor<Real, P, target_side>(arguments, line, item.index).store(0, value);
    }
  }
}

}  // namespace fftbench::kernels::gpu
