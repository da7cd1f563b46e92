// Loads contiguous lines from a step's source, one to a lane, and stores them in its target. Stores that
// bypass the caches go through a staging area.
#pragma once

#include <span>

#include "cpu/convert.h"
#include "cpu/lines.h"
#include "cpu/native/native_pass.h"
#include "cpu/scratch_layout.h"

namespace fftbench {

// The lines of one call of a pass: number `first` and on of those that begin at the indices in `starts`.
struct Group {
  Box starts;
  Index first = 0;

  // The first line of a real pass's half. A half without lines repeats the other, so that no stale value can
  // spoil its partner.
  Index line(int half, int lanes) const { return has(half, lanes) ? first + half * lanes : first; }
  bool has(int half, int lanes) const { return first + half * lanes < starts.count(); }
};

class LanePort {
 public:
  LanePort(const Lines& lines, const NativePass& pass, ScratchLayout& layout);

  // `line` is the pass's bins where it reads or writes those. The blocks are like the step's own.
  void load(std::span<const HostBlock> source, const Group& group, std::byte* line) const;
  void store(std::byte* line, const Group& group, std::span<const HostBlock> target,
             std::byte* scratch) const;
  void finish() const { store_.finish(); }

  // The group's rows in the first piece of a side.
  simd::Prefetch prefetch(std::span<const HostBlock> side, const Group& group) const;

  simd::LaneRows lane_rows(const HostBlock& block, const Group& group, int half) const;

 private:
  simd::Slotted place(std::byte* line, int half, bool of_bins, const simd::Slot* slots,
                      const HostBlock& block) const;
  simd::LaneRows staged(const simd::LaneRows& rows, std::byte* scratch) const;

  const Lines& lines_;
  const NativePass& pass_;
  Converter store_;
  Index pitch_;
  Index staging_;
};

}  // namespace fftbench
