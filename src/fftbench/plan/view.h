// A box of a global array, placed in a buffer of some rank. Views hold no pointer.
#pragma once

#include <functional>
#include <vector>

#include "geometry/element.h"
#include "geometry/end.h"

namespace fftbench {

struct View {
  int buffer = 0;    // A role in Plan::buffers, which lists the same ones on every rank.
  int owner = 0;     // Another rank only with the peer backend, within a node.
  Index offset = 0;  // Bytes from the buffer's start to the element at box.lo.
  Element element;
  Box box;
  Coord strides{};  // In elements, padded and in any order. In a Transform the inner one is 1.

  Index bytes() const { return box.count() * element.bytes(); }
  bool operator==(const View&) const = default;

  // Bytes from the first element to the end of the last.
  Index span_bytes() const {
    if (box.empty()) return 0;
    const Coord last{box.hi[0] - 1, box.hi[1] - 1, box.hi[2] - 1, box.hi[3] - 1};
    return (offset_of(box, strides, last) + 1) * element.bytes();
  }

  // Whether each element is as far from the first as in another view of equal extents.
  bool has_strides_of(const View& other) const { return lie_alike(box, strides, other.strides); }

  // How many elements that follow each other in C order do so in memory too.
  Index run_elements() const {
    Index run = 1;
    for (int d = inner_dim; d >= 0 && (box.extent(d) == 1 || strides[d] == run); d--) run *= box.extent(d);
    return run;
  }

  View clip(const Box& to) const {
    View part = *this;
    part.box = intersect(box, to);
    if (!part.box.empty()) part.offset += offset_of(box, strides, part.box.lo) * element.bytes();
    return part;
  }

  // Of a complex view.
  View real_parts() const {
    View parts = *this;
    parts.element.complex = false;
    for (Index& stride : parts.strides) stride *= 2;
    return parts;
  }
};

// A stretch of a buffer, whatever it holds. `bytes` is a multiple of 4.
inline View flat_view(int buffer, int owner, Index offset, Index bytes) {
  constexpr Element word{Scalar::float32, false};
  const Coord extents{1, 1, 1, bytes / word.bytes()};
  return {buffer, owner, offset, word, whole(extents), dense_strides(extents)};
}

// Starts with the ranks after `rank`, so that a group's ranks don't all address the same one at once.
template <class Item, class RankOf>
std::vector<Item> staggered(std::vector<Item> items, int rank, RankOf rank_of) {
  std::ranges::stable_sort(items, std::less(), [&](const Item& item) {
    return static_cast<unsigned>(std::invoke(rank_of, item) - rank - 1);
  });
  return items;
}

}  // namespace fftbench
