#include "cpu/native_work.h"
#include "cpu/row_group.h"

namespace fftbench {
namespace {

// The plane waits between its two passes in a panel: the outer pass's lines, side by side.
class PlaneWork final : public Work {
 public:
  PlaneWork(Lines lines, const LineFft& inner, const LineFft& outer)
      : lines_(std::move(lines)),
        group_(lines_, inner, layout_),
        kernels_(group_.pass().kernels),
        outer_(outer),
        dim_(lines_.passes.back().dim),
        bins_(group_.pass().pass.bins()),
        tiles_(ceil_div(bins_, kernels_.lanes)),
        panel_(layout_.take(tiles_ * outer.line_bytes())),
        work_(layout_.take(outer.work_bytes())) {}

  Index item_count() const override { return lines_.starts.count(); }
  Index scratch_bytes() const override { return layout_.bytes; }

  void run(Index item, std::byte* scratch) const override {
    const Coord start = index_at(lines_.starts, item);
    const Coord next = index_at(lines_.starts, std::min(item + 1, item_count() - 1));
    if (lines_.action == Action::forward) {
      forward(start, next, scratch);
    } else {
      inverse(start, scratch);
    }
    group_.port().finish();
  }

 private:
  Box row_starts(const Coord& start, const HostBlock& block) const {
    const Box first{start, {start[0] + 1, start[1] + 1, start[2] + 1, start[3] + 1}};
    return with_range(first, dim_, 0, block.box.hi[dim_]);
  }

  // Calls visit(rows, line) for the real and for the imaginary parts of a vector of the panel's rows.
  template <class Visit>
  void for_each_part(const simd::Slot* slots, Index count, simd::Slotted line, std::byte* scratch,
                     Visit&& visit) const {
    RowGroup::Addresses addresses;
    const auto rows = static_cast<int>(std::min<Index>(count, kernels_.lanes));
    for (const int part : {0, kernels_.vector_bytes}) {
      for (int lane = 0; lane < rows; lane++) addresses[lane] = scratch + panel_ + slots[lane] + part;
      visit(simd::LaneRows{addresses.data(), rows, outer_.line_bytes(), bins_},
            simd::Slotted{{line.line.re + part}, line.slots});
    }
  }

  void outer_pass(std::byte* scratch, simd::Prefetch ahead) const {
    for (Index tile = 0; tile < tiles_; tile++) {
      std::byte* line = scratch + panel_ + tile * outer_.line_bytes();
      outer_.pad(line, lines_.source_length(dim_));
      outer_.run(line, line, lines_.action == Action::inverse, scratch + work_, ahead);
    }
  }

  void forward(const Coord& start, const Coord& next, std::byte* scratch) const {
    const Box starts = row_starts(start, lines_.source.front());
    const Index rows = starts.count();
    for (Index first = 0; first < rows; first += group_.size()) {
      simd::Prefetch ahead = group_.prefetch(starts, first + group_.size());
      group_.load(starts, first, scratch);
      group_.run(nullptr, scratch, ahead);
      for (int half = 0; half < group_.pass().halves() && first + half * kernels_.lanes < rows; half++) {
        const Index row = first + half * kernels_.lanes;
        for_each_part(
            outer_.input_slots() + row, rows - row, group_.output(half, scratch), scratch,
            [&](const simd::LaneRows& to, simd::Slotted from) { kernels_.from_lanes(from, to, false); });
      }
    }
    outer_pass(scratch, group_.prefetch(row_starts(next, lines_.source.front()), 0));
    group_.port().scatter({scratch + panel_, outer_.line_bytes(), outer_.output_slots()},
                          rows_of(lines_.target.front(), dim_, start, bins_), scratch);
  }

  void inverse(const Coord& start, std::byte* scratch) const {
    group_.port().gather(rows_of(lines_.source.front(), dim_, start, bins_),
                         {scratch + panel_, outer_.line_bytes(), outer_.input_slots()}, lines_.scale,
                         scratch);
    outer_pass(scratch, {});
    const Box starts = row_starts(start, lines_.target.front());
    const Index rows = starts.count();
    for (Index first = 0; first < rows; first += group_.size()) {
      for (int half = 0; half < group_.pass().halves(); half++) {
        const Index row = first + half * kernels_.lanes < rows ? first + half * kernels_.lanes : first;
        for_each_part(
            outer_.output_slots() + row, rows - row, group_.input(half, scratch), scratch,
            [&](const simd::LaneRows& from, simd::Slotted to) { kernels_.to_lanes(from, to, false, 1); });
      }
      simd::Prefetch none;
      group_.run(nullptr, scratch, none);
      group_.store(starts, first, scratch);
    }
  }

  Lines lines_;
  ScratchLayout layout_;
  RowGroup group_;
  const simd::Kernels& kernels_;
  const LineFft& outer_;
  int dim_;  // Of the outer pass.
  Index bins_;
  Index tiles_;
  Index panel_;
  Index work_;
};

}  // namespace

std::unique_ptr<Work> make_plane_work(Lines lines, const LineFft& inner, const LineFft& outer) {
  return std::make_unique<PlaneWork>(std::move(lines), inner, outer);
}

}  // namespace fftbench
