// Loads a panel from a step's source and stores it in its target, for a pass along strided lines. Where it
// can, it does the transform's first and last stage on the way. Stores that bypass the caches go
// through a small staging area.
#pragma once

#include <span>

#include "cpu/convert.h"
#include "cpu/native/strips.h"
#include "cpu/scratch_layout.h"

namespace fftbench {

simd::Rows rows_of(const HostBlock& block, int dim, const Strip& strip);
simd::Prefetch prefetch_of(const simd::Rows& rows, Scalar scalar);

// Prefetches `ahead`, and then a strip of some blocks, one after the other.
struct Lookahead {
  std::span<const HostBlock> blocks;
  int dim = 0;
  Strip strip;
  simd::Prefetch ahead;

  simd::Prefetch& due() {
    if (ahead.rows > 0 || blocks.empty()) return ahead;
    ahead = prefetch_of(rows_of(blocks.front(), dim, strip), blocks.front().element.scalar);
    blocks = blocks.subspan(1);
    return ahead;
  }
};

class PanelPort {
 public:
  // No strip is wider than `width`.
  PanelPort(const Lines& lines, const NativePass& pass, Index width, ScratchLayout& layout);

  // `panel` is that of the pass's bins where it reads or writes those. The blocks are like the step's own.
  void load(std::span<const HostBlock> source, const Strip& strip, std::byte* panel,
            std::byte* scratch) const;
  // It may also write any values to that many columns after the strip.
  void store(std::byte* panel, const Strip& strip, std::span<const HostBlock> target, std::byte* scratch,
             Index spare_columns = 0) const;

  // The strip's rows of `blocks`, in the order of a stage. They are valid until the next use of this port.
  simd::StageRows stage_rows(std::span<const HostBlock> blocks, const Strip& strip, const simd::Stage& stage,
                             const simd::Slot* places, std::byte* scratch,
                             std::span<const simd::Slot> picks = {}) const;

 private:
  simd::Panel panel_at(std::byte* first, bool of_bins, const simd::Slot* slots, const HostBlock& block) const;

  void scatter(simd::Panel panel, const simd::Rows& rows, std::byte* scratch) const;
  void leave_staged(simd::Stage stage, const simd::Panel& panel, const simd::StageRows& rows,
                    Index spare_columns, std::byte* scratch) const;

  const Lines& lines_;
  const NativePass& pass_;
  Converter store_;
  double scale_;
  Index pitch_;  // Of staged rows.
  Index staging_;
  Index spare_row_;  // Zeros for missing input, or a place for dropped output.
  Index row_table_;
  Index rows_to_pick_;  // Of a mapped pass, in their own order.
};

}  // namespace fftbench
