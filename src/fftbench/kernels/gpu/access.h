// How a pass reaches its lines in global memory. Unpacking, zero padding, truncation and the scale all happen
// here, inside the transform's own loads and stores.
#pragma once

#include "kernels/gpu/intrinsics.h"

namespace fftbench::kernels::gpu {

// The lines from `first` on, as far as they come before `end`.
struct Tile {
  Long first;
  Long end;
};

// An idle lane gets another line of its group, so that it can load without a branch. A register that is
// loaded on one path only would count as live all through the kernel.
struct Line {
  Long at[3];
  Long plane;  // The first two coordinates as one.
  bool exists;
};

template <const PassSpec& P>
FFTBENCH_DEVICE Tile tile_of(int group, int index) {
  const Long start = group * P.lines.per_group;
  const Long end = start + P.lines.per_group;
  return {start + static_cast<Long>(index) * P.tile.lanes, end < P.lines.count ? end : P.lines.count};
}

template <const PassSpec& P, class Unsigned>
FFTBENCH_DEVICE Line locate_line(const Tile& tile, int lane) {
  const auto end = static_cast<Unsigned>(tile.end);
  const auto row = static_cast<Unsigned>(P.lines.row);
  const auto middle_extent = static_cast<Unsigned>(P.lines.extents[1]);
  const auto inner_extent = static_cast<Unsigned>(P.lines.extents[2]);
  Unsigned number = static_cast<Unsigned>(tile.first) + lane;
  const bool in_group = P.lines.whole != 0 || number < end;
  if (!in_group) number = end - 1;
  const bool in_row = row == inner_extent || number % row < inner_extent;
  const Unsigned inner = in_row ? number % row : inner_extent - 1;
  const Unsigned plane = number / row;
  const Unsigned outer = P.lines.extents[0] == 1 ? 0 : plane / middle_extent;
  const Unsigned middle = plane - outer * middle_extent;
  return {{static_cast<Long>(outer), static_cast<Long>(middle), static_cast<Long>(inner)},
          static_cast<Long>(plane),
          in_group && in_row};
}

template <const PassSpec& P>
FFTBENCH_DEVICE Line line_of(const Tile& tile, const Item& item) {
  Line line = P.lines.count < (Long{1} << 30) ? locate_line<P, unsigned>(tile, item.lane)
                                              : locate_line<P, unsigned long long>(tile, item.lane);
  line.exists = line.exists && item.exists;
  return line;
}

// A place in one line of one side. Its users add offsets that are constants once their loops are unrolled.
template <class Real, const PassSpec& P, int S>
class Cursor {
 public:
  FFTBENCH_DEVICE Cursor(const PassArguments& arguments, const Line& line, int index)
      : arguments_(arguments), line_(line), index_(index) {
    FFTBENCH_FIXED_IF(side().ring_planes != 0) {
      bytes_ = line.plane % side().ring_planes * side().strides[1] + line.at[2] * side().strides[2];
    }
    else {
      FFTBENCH_UNROLL
      for (int d = 0; d < 3; d++) {
        if (side().strides[d] != varying_stride) bytes_ += line.at[d] * side().strides[d];
      }
    }
    FFTBENCH_FIXED_IF(side().in_pieces == 0) bytes_ += index * side().step;
  }

  FFTBENCH_DEVICE char* address(int offset) const {
    FFTBENCH_FIXED_IF(side().in_pieces == 0) return arguments_.sides[S] + bytes_ + offset * side().step;
    const char* table = arguments_.sides[S];
    Long address = read_table<Long>(table, index_ + offset) + bytes_;
    FFTBENCH_UNROLL
    for (int d = 0; d < 3; d++) {
      if (side().strides[d] != varying_stride) continue;
      address += line_.at[d] * read_table<Long>(table, (d + 1) * count() + index_ + offset);
    }
    return reinterpret_cast<char*>(address);
  }

  FFTBENCH_DEVICE Complex<Real> load(int offset) const {
    if (!holds(offset)) return {0, 0};
    const char* place = address(offset);
    Complex<Real> value = load_value<Real>(place, side().complex != 0, side().streaming != 0);
    FFTBENCH_FIXED_IF(side().twin != 0)
    value.im = load_value<Real>(place + side().twin, false, side().streaming != 0).re;
    return value;
  }

  FFTBENCH_DEVICE void store(int offset, Complex<Real> value) const {
    FFTBENCH_FIXED_IF(P.tile.scaled != 0) {
      const auto scale = static_cast<Real>(arguments_.scale);
      value = {value.re * scale, value.im * scale};
    }
    if (!holds(offset)) return;
    char* place = address(offset);
    store_value(place, side().complex != 0, side().streaming != 0, value);
    FFTBENCH_FIXED_IF(side().twin != 0)
    store_value<Real>(place + side().twin, false, side().streaming != 0, {value.im, 0});
  }

 private:
  static FFTBENCH_DEVICE constexpr const Side& side() { return P.sides[S]; }
  static FFTBENCH_DEVICE int count() { return static_cast<int>(side().count); }
  FFTBENCH_DEVICE bool holds(int offset) const { return side().ends_early == 0 || index_ + offset < count(); }

  const PassArguments& arguments_;
  Line line_;
  int index_;
  Long bytes_ = 0;
};

// The same on the field's side, where a halved line's value is two reals. If those are adjacent and aligned,
// the side is described as complex and they move together.
template <class Real, const PassSpec& P, int S>
class FieldCursor {
 public:
  FFTBENCH_DEVICE FieldCursor(const PassArguments& arguments, const Line& line, int index)
      : cursor_(arguments, line, apart() ? 2 * index : index) {}

  FFTBENCH_DEVICE Complex<Real> load(int offset) const {
    FFTBENCH_FIXED_IF(apart()) return {cursor_.load(2 * offset).re, cursor_.load(2 * offset + 1).re};
    return cursor_.load(offset);
  }

  FFTBENCH_DEVICE void store(int offset, const Complex<Real>& value) const {
    FFTBENCH_FIXED_IF(apart()) {
      cursor_.store(2 * offset, {value.re, 0});
      cursor_.store(2 * offset + 1, {value.im, 0});
      return;
    }
    cursor_.store(offset, value);
  }

 private:
  static FFTBENCH_DEVICE constexpr bool apart() { return P.tile.halved != 0 && P.sides[S].complex == 0; }

  Cursor<Real, P, S> cursor_;
};

}  // namespace fftbench::kernels::gpu
