// The kernels that sweep along rows, as a table of functions for one instruction set and precision.
//
// A tile is the real parts of `lanes` values, followed by their imaginary parts. A butterfly takes a few rows
// of tiles, and sweeps along them with the same twiddles. All addresses come from tables, so the kernels know
// nothing of a transform's shape. The rule of kernels.h about inline functions holds here too.
#pragma once

#include "cpu/native/simd/kernels.h"

namespace fftbench::simd {

// Rows of an array, in the order in which the sweeps meet them.
struct RowList {
  std::byte* base = nullptr;
  const Size* offsets = nullptr;
};

// The last three are the next item's, for prefetching.
enum Place {
  in_source,
  in_target,
  in_factor,
  in_scratch,
  in_next_source,
  in_next_target,
  in_next_factor,
  place_count
};

// What the sweeps of one item work on.
struct Bench {
  RowList places[place_count];
  double scale = 1;  // Of the source.
  bool conjugates = false;
  const std::byte* across = nullptr;  // For `divide`: a vector of squared wave numbers for each tile.

  // The state of a Fetch.
  Size fetched_row = 0;
  const std::byte* fetched_end = nullptr;
};

constexpr Size fetch_bytes = 256;
constexpr int fetch_unit = 1 << 16;

// Rows to bring into the cache meanwhile: fetch_bytes at the first turn of a kernel's inner loop, and then
// rate / fetch_unit times as many for each.
struct Fetch {
  int rate = 0;
  Place place = in_source;
  int row = 0;
  int begin = 0;  // The part of each row.
  int bytes = 0;
  int at = 0;  // Within that part of the first.
};

// One call of a kernel. Its outer loop has `count` turns, and its inner one `tiles`.
struct Sweep {
  using Kernel = void (*)(const Sweep& sweep, Bench& bench);

  Kernel kernel = nullptr;
  int count = 0;
  int tiles = 0;

  // In scratch, value j of turn (b, t) lies at panel + offsets[b] + slots[t] + j * stride.
  Size panel = 0;
  const Slot* offsets = nullptr;
  const Slot* slots = nullptr;
  Size stride = 0;
  const void* scalars = nullptr;  // Twiddles, radix - 1 for each butterfly.

  // In the array, it lies columns[t] bytes into a row. Each outer turn takes the next rows of the list.
  Place place = in_source;
  int row = 0;
  const Size* columns = nullptr;
  int rows_ahead = 0;  // For `stream`: the ends of the row that many later in the list are prefetched.
  Size pitch = 0;      // For `gather`: if not 0, each outer turn is this far on in the same rows.

  Fetch fetch;
};

// Each is without twiddles, and with them after the butterfly.
struct RadixKernels {
  Sweep::Kernel enter[2] = {};  // From the array, times the scale. Any twiddles include it.
  Sweep::Kernel inside[2] = {};
  Sweep::Kernel leave = nullptr;

  // A few radices can transpose on the way.

  // The first stage of `lanes` rows, each in a lane. A turn takes a piece of each, and so one or two
  // butterflies, each with a slot. Its twiddles include the scale.
  Sweep::Kernel gather = nullptr;

  // The rows are lanes of lines in scratch: `columns` has the slot of each lane of each tile. The list has an
  // entry for each piece of lanes, which are the inputs; of eight, the even ones come first.
  Sweep::Kernel join[2] = {};

  // A last stage likewise, with an entry for each line.
  Sweep::Kernel part = nullptr;

  // Where a convolution turns back: a last stage, a factor, and the first stage of the reversed transform.
  // The factor is a row of the array for each bin, or -1 / (across + square), which is 0 for 0. Each
  // butterfly's squares follow its twiddles.
  Sweep::Kernel multiply = nullptr;
  Sweep::Kernel divide = nullptr;
};

struct SweepKernels {
  int lanes = 0;
  int vector_bytes = 0;
  int piece_bytes = 0;  // Of the loads that transpose.
  int registers = 0;

  RadixKernels by_radix[largest_unrolled_radix + 1];  // Some are missing.

  // Transpose squares between `lanes` rows, and vectors at as many slots for each column.
  Sweep::Kernel to_lanes[2] = {};  // The second scales.
  Sweep::Kernel from_lanes = nullptr;

  // As those of Kernels, in place, on `count` lines whose bins have `stride` + 1 slots.
  Sweep::Kernel separate = nullptr;
  Sweep::Kernel combine = nullptr;

  // Copies columns[0] bytes of each row of scratch to the array, past the caches.
  Sweep::Kernel stream = nullptr;
  void (*drain)() = nullptr;

  // Which of a tile's columns each lane has. The order spares shuffles across 128 bits.
  int column_of_lane[most_lanes] = {};
};

const SweepKernels& portable_sweeps(bool float64);
const SweepKernels& neon_sweeps(bool float64);
const SweepKernels& avx2_sweeps(bool float64);
const SweepKernels& avx512_sweeps(bool float64);

}  // namespace fftbench::simd
