// A native pass along contiguous lines, a group at a time: they are transposed so that each takes a lane.
#pragma once

#include "cpu/native_pass.h"

namespace fftbench {

class RowGroup {
 public:
  RowGroup(const Lines& lines, const LineFft& fft, ScratchLayout& layout);

  const NativePass& pass() const { return pass_; }
  const RowPort& port() const { return port_; }
  Index size() const { return pass_.lines_at_once(); }

  // Where one vector of the group's lines is before and after `run`. A real pass has two.
  simd::Slotted input(int half, std::byte* scratch) const;
  simd::Slotted output(int half, std::byte* scratch) const;

  // The group is lines `first` and on of those that begin at the indices in `starts`.
  void load(const Box& starts, Index first, std::byte* scratch) const;
  void run(const Multiplier* multipliers, std::byte* scratch, simd::Prefetch& ahead) const;
  void store(const Box& starts, Index first, std::byte* scratch) const;

  // That group's rows in the first piece of the source.
  simd::Prefetch prefetch(const Box& starts, Index first) const;

  using Addresses = std::array<std::byte*, simd::most_lanes>;

  // The rows of one vector of lines, from line `first` on. It fills `addresses` and points to them.
  simd::LaneRows lane_rows(const HostBlock& block, const Box& starts, Index first,
                           Addresses& addresses) const;

 private:
  simd::Slotted place(int half, bool in_bins, bool complex, const simd::Slot* slots,
                      std::byte* scratch) const;

  const Lines& lines_;
  NativePass pass_;
  Index line_;
  Index bins_;
  Index work_;
  RowPort port_;
};

}  // namespace fftbench
