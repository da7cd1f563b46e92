// A distributed array between two trips. Any rank can work out where any other holds any part of it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "plan/distribution.h"
#include "plan/packed.h"
#include "plan/plan.h"

namespace fftbench {

enum class Rows {
  dense,
  padded,   // Real rows with room for their own bins.
  aligned,  // To 128 bytes, a GPU's cache line.
};

// The part of each block that travels ahead of the rest, while the trip that makes the array is still at
// work. On the way back it travels last, while the next trip starts on the rest, which is the late part.
struct Early {
  int dim = 0;     // The lines of the exchange lie along it, and that trip is cut along it
  int chunks = 1;  // into this many chunks,
  int count = 0;   // of which the first ones are early.
  Tiles tiles;     // They lie in the early buffer, one tile for each rank that they go to.

  Index offset = 0;
  Index landing_offset = 0;

  bool lands_in_place = false;  // In the exchange's other array, and not in the landing buffer.
  bool keeps_room = false;      // The late part lies as if the early one were there, as it will be.

  bool operator==(const Early&) const = default;
};

// A plane of bins is a little larger than its plane of real values. Its first rows can lie in that plane's
// memory all the same, if the rest lie in the spill buffer.
struct Spill {
  Index rows = 0;
  Index plane_pitch = 0;  // In bins.
};

struct Array {
  Coord shape{};
  Distribution distribution;
  Element element;
  int buffer = work_buffer;
  Rows rows = Rows::dense;
  bool staggers_planes = false;  // Planes that would lie a multiple of a page apart get a gap between them.

  // If it is packed, any range of `outer_dim` is a message as it lies, in each tile if there are any.
  bool is_packed = false;
  int outer_dim = batch_dim;
  std::optional<Tiles> tiles;
  std::optional<Early> early;

  // Dimensions along which all values are equal, so that each rank keeps only its first index.
  std::array<bool, dims> collapsed{};

  int component = 0;  // Of a gradient, which lies behind the earlier ones.

  // Set if it lies as one of the caller's does. Where that has boxes, they take the distribution's place.
  std::shared_ptr<const End> end;
  Index interleaved = 0;  // The batch, if that is fastest in memory.
  bool is_fixed = false;  // Neither its layout nor its size is ours to choose.
  std::optional<Spill> spill;

  // The caller's array that holds it, in bricks. Its own buffer has only the parts that travel as messages.
  std::shared_ptr<const Array> bricks;

  double scale = 1;  // What is stored is the unscaled partial transform, times this.

  bool is_shared() const { return !end || end->is_shared; }
  bool is_in_boxes() const { return end && !end->boxes.empty(); }
  bool has_callers_layout() const { return interleaved > 0 || (end && !end->addressing.empty()); }
  int largest_rank() const { return distribution.largest_rank(shape); }

  Box box(int rank) const;
  Box early_box(int rank) const;
  Box late_box(int rank) const;

  // What `rank` holds of `part`, which is all early or all late, tile by tile. No view is empty.
  std::vector<View> views(int rank, const Box& part) const;

  // All that `rank` holds in the array's buffer, perhaps nothing. There must be no tiles, and no spill.
  View view(int rank) const;
  Index bytes(int rank) const;
};

// The same values in the same boxes, as we would lay them out.
Array as_ours(Array array);

// The view with the caller's strides, if there are any; else dense, or with a batch of that many interleaved.
View callers_view(View view, const End& end, Index interleaved);

}  // namespace fftbench
