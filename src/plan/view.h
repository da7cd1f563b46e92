// A box of a global array, placed in a buffer of some rank. Views hold no pointer.
#pragma once

#include "geometry/element.h"

namespace fftbench {

struct View {
  int buffer = 0;    // An index into Plan::buffers, which lists the same buffers on every rank.
  int owner = 0;     // Another rank only with the peer backend, within a node.
  Index offset = 0;  // Bytes from the buffer's start to the element at box.lo.
  Element element;
  Box box;
  Coord strides{};  // In elements, in C order; the inner one is 1. Rows may be padded.

  Index bytes() const { return box.count() * element.bytes(); }
  bool operator==(const View&) const = default;

  // Bytes from the first element to the end of the last.
  Index span_bytes() const {
    if (box.empty()) return 0;
    const Coord last{box.hi[0] - 1, box.hi[1] - 1, box.hi[2] - 1, box.hi[3] - 1};
    return (offset_of(box, strides, last) + 1) * element.bytes();
  }

  // The length of the contiguous runs that make up the view, in elements.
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
};

// Calls visit(byte offset from the view's first element) for each run of `run` elements, in C order.
// `run` must divide view.run_elements().
template <class Visit>
void for_each_run(const View& view, Index run, Visit&& visit) {
  const Coord extents = view.box.extents();
  for (Index first = 0; first < view.box.count(); first += run) {
    Index rest = first;
    Index offset = 0;
    for (int d = inner_dim; d >= 0; d--) {
      offset += rest % extents[d] * view.strides[d];
      rest /= extents[d];
    }
    visit(offset * view.element.bytes());
  }
}

}  // namespace fftbench
