// What a native GPU kernel is specialised on, and what it is given at launch. NVRTC sees a spec as constants;
// the host tests run the same source with the spec in a variable. Each part holds integers of one type, so
// that it can be written out as source text without naming its members.
#pragma once

#include "kernels/butterfly.h"

namespace fftbench::kernels::gpu {

using Long = long long;

constexpr int stage_count = 4;
constexpr int last_stage = stage_count - 1;
constexpr int max_radix = 32;
constexpr int max_load_rounds = 8;
constexpr int map_count = 4;

constexpr int forward_action = 0;
constexpr int inverse_action = 1;
constexpr int convolve_action = 2;
constexpr int poisson_action = 3;

// How a block transforms a tile of lines. Stages work in place in shared memory, in frequency on the way to
// the spectrum and in time on the way back, so each costs one barrier and a convolution never reorders.
struct Tiling {
  int action;
  int length;    // Of the complex transform.
  int halved;    // A real line of twice that length, taken two values at a time.
  int odd_real;  // A real line of that length, with zeros as imaginary parts.
  int across;    // Adjacent threads take adjacent lines, since those are adjacent in memory.
  int scaled;
  int differentiates;  // Bins are multiplied by i k on the way back.
  int conjugates;      // The stored factor. The table of slopes has its sign already.

  // A mapped pass has a map before and one after each of its forward FFTs, of which one with a factor has
  // two.
  int map_terms[map_count];  // 0 for no map.
  int map_sizes[map_count];

  int threads;
  int lanes;               // Lines in a tile.
  int radix[stage_count];  // A middle stage of radix 1 is absent.
  int load_rounds;         // Butterflies whose inputs a thread requests before it uses any.

  // In shared memory, in complex values: between lines, and between the inputs of a stage's butterfly.
  int lane_pitch;
  int pitch[stage_count];
  int bins_start;  // Where a mapped pass with a factor keeps its bins, behind the tile.

  int twiddle_start[stage_count];  // The last stage has none; its place holds those of a halved line.
  int factored_twiddles;           // The first stage multiplies two entries, to keep its table in L1.
};

// The lines of a pass: three dimensions, numbered in C order as if the last had the extent `row`.
struct Lines {
  Long extents[3];
  Long row;  // More than extents[2] where idle lanes keep the tiles aligned.
  Long count;
  Long per_group;  // No tile spans two groups.
  Long whole;      // No lane is ever idle.
};

constexpr Long varying_stride = -1;

struct Side {
  Long complex;
  Long count;       // Elements along the pass.
  Long ends_early;  // Indices from `count` on occur.
  Long step;        // Bytes between elements along the pass.
  Long strides[3];  // Bytes between lines.
  Long twin;        // If not 0, two real lines go as one complex one. The second lies that many bytes on.

  // A side in pieces is reached through a table of four rows of `count` entries: each element's address in
  // the first line, then those strides that vary from piece to piece.
  Long in_pieces;

  Long ring_planes;  // If not 0, the first two dimensions count planes, and plane p is kept at p % this.
  Long streaming;    // Touched once, so it should leave L2 first.
  Long dead_lines;   // Cache lines at the start of each line that need not reach memory once they are read.
};

constexpr int source_side = 0;
constexpr int target_side = 1;
constexpr int factor_side = 2;

struct PassSpec {
  Tiling tile;
  Lines lines;
  Side sides[3];
};

// Two passes in one launch. The second trails the first by some groups of planes: the launch's `lag`.
struct Schedule {
  int groups;
  int first_tiles;  // In a group.
  int second_tiles;
  int ring_groups;  // If not 0, a group takes the place of the one this far back. It exceeds the lag.
  int turns;        // The most tiles that one block does.
  int blocks;
  int mailbox;  // Where three ints lie in shared memory, in ints.
};

// The counters of such a launch, which it leaves at zero. Each group has one for each pass.
constexpr int ticket_counter = 0;
constexpr int exit_counter = 32;
constexpr int group_counters = 64;

struct PassArguments {
  char* sides[3];
  const char* twiddles;
  double scale;
  const char*
      squares[4];  // For poisson: of the wave numbers along the lines' three dimensions, then along the pass.
  const char* slopes;  // The k of each bin.

  // For each output, a complex factor for each term. Behind all those, an int for each: the index that it
  // takes.
  const char* maps[map_count];
};

struct KernelArguments {
  PassArguments passes[2];
  int* counters;
  int lag;  // Not in the schedule, so that several can be timed with one kernel.
};

// One butterfly of one line of a tile. In the last stage of a halved line it comes with its mirror image.
struct Item {
  int lane;
  int index;
  bool exists;  // If not, it stands for another item of the tile.
};

FFTBENCH_INLINE constexpr bool keeps_bins(const Tiling& tile) { return tile.map_terms[2] != 0; }

FFTBENCH_INLINE constexpr int items_per_line(const Tiling& tile, int stage) {
  const int butterflies = tile.length / tile.radix[stage];
  return stage == last_stage && tile.halved != 0 ? (butterflies + 1) / 2 : butterflies;
}

FFTBENCH_INLINE constexpr int rounds_of(const Tiling& tile, int stage) {
  return (tile.lanes * items_per_line(tile, stage) + tile.threads - 1) / tile.threads;
}

// The stage that reads the source.
FFTBENCH_INLINE constexpr int load_stage(const Tiling& tile) {
  return tile.action == inverse_action ? last_stage : 0;
}

FFTBENCH_INLINE constexpr Item item_of(const Tiling& tile, int stage, int thread, int round) {
  const unsigned per_line = items_per_line(tile, stage);
  const unsigned items = per_line * tile.lanes;
  const unsigned width = tile.across != 0 ? tile.lanes : per_line;
  const unsigned flat = thread + round * tile.threads;
  // Spelled out, so that the compiler sees what stays the same from round to round.
  const bool regular = tile.threads % width == 0;
  const int minor = static_cast<int>((regular ? thread : flat) % width);
  const int major =
      static_cast<int>(regular ? thread / width + round * (tile.threads / width) : flat / width);
  const unsigned at_once = tile.threads * (stage == load_stage(tile) ? tile.load_rounds : 1);
  const bool exists = items % at_once == 0 || flat < items;
  const int kept = exists ? major : 0;
  return tile.across != 0 ? Item{minor, kept, exists} : Item{kept, minor, exists};
}

// Butterfly b of the last stage yields the bins b + q * butterflies, and this one yields their opposites.
// Butterfly 0 is its own mirror image, and so is the middle one, which therefore goes with it.
FFTBENCH_INLINE constexpr int mirror_of(const Tiling& tile, int index) {
  const int butterflies = tile.length / tile.radix[last_stage];
  return index == 0 ? butterflies / 2 : butterflies - index;
}

struct Slot {
  int first;    // Of the butterfly's values in shared memory.
  int twiddle;  // Its column in the stage's table.
};

// The digits of `index` are the outputs of the earlier stages, the first one lowest, and then the column.
FFTBENCH_INLINE constexpr Slot slot_of(const Tiling& tile, int stage, int lane, int index) {
  unsigned rest = index;
  unsigned first = lane * tile.lane_pitch;
  for (int earlier = 0; earlier < stage; earlier++) {
    first += rest % tile.radix[earlier] * tile.pitch[earlier];
    rest /= tile.radix[earlier];
  }
  if (stage == last_stage) rest = 0;
  return {static_cast<int>(first + rest * tile.pitch[last_stage]), static_cast<int>(rest)};
}

FFTBENCH_INLINE constexpr int twiddle_columns(const Tiling& tile, int stage) {
  int columns = 1;
  for (int later = stage + 1; later < stage_count; later++) columns *= tile.radix[later];
  return columns;
}

}  // namespace fftbench::kernels::gpu
