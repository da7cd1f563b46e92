// How a box lies in a message, and how an array is cut into tiles that are messages as they lie.
#pragma once

#include <vector>

#include "plan/step.h"

namespace fftbench {

// `outer_dim` varies slowest, in steps that are multiples of `multiple`; the others follow in C order.
Coord ordered_strides(const Coord& extents, int outer_dim, Index multiple);

// The view's box from its offset on, in that order and with every step along `outer_dim` aligned. So any
// range of that dimension is a message.
View packed(View view, int outer_dim);

// A packed view with the padding at its end.
View as_message(const View& view);

// A dimension in parts, each of which may be in parts again.
struct Tiles {
  int dim = inner_dim;
  std::vector<int> parts;
  std::vector<Index> bounds;  // Of the first parts, unless they are even.

  bool operator==(const Tiles&) const = default;
};

// What `part` meets of the tiles of `all`, which are packed one after the other from its offset on.
// `outer_dim` isn't theirs.
std::vector<View> tile_views(const View& all, const Tiles& tiles, int outer_dim, const Box& part);

// Room for those of `all`, or of any smaller box.
Index tiles_bytes_at_most(const View& all, const Tiles& tiles, int outer_dim);

}  // namespace fftbench
