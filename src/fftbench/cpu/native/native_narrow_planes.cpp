#include <cstring>

#include "cpu/native/lane_port.h"
#include "cpu/native/native_work.h"
#include "plan/cpu_limits.h"

namespace fftbench {
namespace {

// Rows that pass through the L1 cache together. Their scalars fill whole vectors.
constexpr Index band_rows = simd::most_lanes;

// Each lane holds a whole plane, so short rows leave no lane idle and the passes need no transpose between
// them. The panel has one line of the outer pass for each bin of the inner one.
class NarrowPlaneWork final : public LineWork {
 public:
  NarrowPlaneWork(Lines lines, PassTables& tables)
      : LineWork(std::move(lines)),
        inner_(lines_.passes.front(), lines_, row_kind(lines_), tables),
        outer_(lines_.passes.back(), lines_, LineFft::Kind::contiguous, tables),
        kernels_(inner_.kernels),
        band_(layout_.take(band_rows * inner_.fft.line_bytes())),
        bins_(layout_.take(inner_.bins_bytes())),
        panel_(layout_.take(inner_.pass.bins() * outer_.fft.line_bytes())),
        work_(layout_.take(std::max(inner_.fft.work_bytes(), outer_.fft.work_bytes()))),
        port_(lines_, inner_, layout_),
        planes_in_item_(kernels_.lanes * groups_in_item()) {
    const LineFft& inner = inner_.fft;
    const LineFft& outer = outer_.fft;
    const bool forward = lines_.action == Action::forward;
    const simd::Slot* in_row = forward ? inner.input_slots() : inner_.output_slots();
    for (Index row = 0; row < band_rows; row++) {
      const Index line = line_in_band(row) + row % inner_.halves() * kernels_.vector_bytes;
      for (Index i = 0; i < inner.length(); i++)
        band_slots_.push_back(static_cast<simd::Slot>(line + in_row[i]));
    }
    const simd::Slot* in_column = forward ? outer_.output_slots() : outer.input_slots();
    for (Index row = 0; row < outer.length(); row++) {
      for (Index bin = 0; bin < inner_.pass.bins(); bin++)
        panel_slots_.push_back(static_cast<simd::Slot>(bin * outer.line_bytes() + in_column[row]));
    }
  }

  Index item_count() const override { return ceil_div(lines_.starts.count(), planes_in_item_); }
  Index scratch_bytes() const override { return layout_.bytes; }

  void run(Index item, std::byte* scratch) const override {
    const Index first = item * planes_in_item_;
    const Index end = std::min(first + planes_in_item_, lines_.starts.count());
    const Index lanes = kernels_.lanes;
    Planes source{lines_.source.front()};
    Planes target{lines_.target.front()};
    for (Index plane = first; plane < end; plane += lanes) {
      for (Planes* side : {&source, &target}) {
        if (plane == first || plane + lanes > end) {
          side->rows = port_.lane_rows(side->block, {lines_.starts, plane}, 0);
          side->row = 0;
        } else {
          go_to(*side, 0, lanes * (side->rows.rows[1] - side->rows.rows[0]));
        }
      }
      lines_.action == Action::forward ? forward(source, target, scratch) : inverse(source, target, scratch);
    }
  }

 private:
  // One plane for each lane, on one side of the step.
  struct Planes {
    const HostBlock& block;
    simd::LaneRows rows{};
    Index row = 0;  // The one that `rows` point at.
  };

  // Finding a tiny plane costs as much as transforming it, so evenly spaced ones are walked through.
  Index groups_in_item() const {
    const Coord extents = lines_.starts.extents();
    if (std::ranges::max(extents) < product(extents)) return 1;
    return ceil_div(Index{512}, inner_.pass.length * outer_.pass.length);
  }

  void forward(Planes& source, Planes& target, std::byte* scratch) const {
    const Index rows = outer_.pass.length;
    for (Index first = 0; first < rows; first += band_rows) {
      const Index count = std::min(band_rows, rows - first);
      if (count % inner_.halves() != 0) clear_last_line(count, scratch);
      load(source, first, count, {scratch + band_, band_slots_.data()});
      for (Index row = 0; row < count; row += inner_.halves()) row_to_panel(first, row, scratch);
    }
    outer_pass(scratch);
    store({scratch + panel_, panel_slots_.data()}, target, 0, rows);
  }

  void inverse(Planes& source, Planes& target, std::byte* scratch) const {
    const Index rows = outer_.pass.length;
    load(source, 0, rows, {scratch + panel_, panel_slots_.data()});
    outer_pass(scratch);
    for (Index first = 0; first < rows; first += band_rows) {
      const Index count = std::min(band_rows, rows - first);
      for (Index row = 0; row < count; row += inner_.halves()) row_from_panel(first, row, scratch);
      store({scratch + band_, band_slots_.data()}, target, first, count);
    }
  }

  // To a row of the planes that lie `bytes` further on.
  void go_to(Planes& planes, Index row, Index bytes = 0) const {
    bytes += (row - planes.row) * planes.block.strides[outer_.pass.dim] * planes.block.element.bytes();
    planes.row = row;
    for (int lane = 0; lane < kernels_.lanes && bytes != 0; lane++) planes.rows.rows[lane] += bytes;
  }

  // Calls move(each plane's run, its slots, whether two scalars make an element) for `count` rows, which are
  // one run if they are dense.
  template <class Move>
  void for_each_run(Planes& planes, Index first, Index count, simd::Slotted place, Move move) const {
    const HostBlock& block = planes.block;
    const bool paired = block.element.complex || inner_.fft.halved();
    const Index length = block.box.extent(inner_dim);
    const Index rows_in_run = block.strides[outer_.pass.dim] == length ? count : 1;
    planes.rows.scalars = rows_in_run * length * block.element.components();
    for (Index row = first; row < first + count; row += rows_in_run) {
      go_to(planes, row);
      move(planes.rows, place, paired);
      place.slots += paired ? planes.rows.scalars / 2 : planes.rows.scalars;
    }
  }

  void load(Planes& planes, Index first, Index count, simd::Slotted to) const {
    for_each_run(planes, first, count, to, [&](const simd::LaneRows& run, simd::Slotted place, bool paired) {
      kernels_.to_lanes(run, place, paired, lines_.scale * inner_.load_scale());
    });
  }

  void store(simd::Slotted from, Planes& planes, Index first, Index count) const {
    for_each_run(planes, first, count, from,
                 [&](const simd::LaneRows& run, simd::Slotted place, bool paired) {
                   kernels_.from_lanes(place, run, paired);
                 });
  }

  Index line_in_band(Index row) const { return row / inner_.halves() * inner_.fft.line_bytes(); }
  std::byte* band_line(Index row, std::byte* scratch) const { return scratch + band_ + line_in_band(row); }

  // A real row without a partner would be spoilt by a stale one.
  void clear_last_line(Index rows, std::byte* scratch) const {
    std::memset(band_line(rows - 1, scratch), 0, inner_.fft.line_bytes());
  }

  // Where the inner pass has the bins of one of a line's rows.
  simd::Slotted row_bins(std::byte* line, int half, const simd::Slot* slots, std::byte* scratch) const {
    if (!inner_.pass.real) return {line, slots};
    return {scratch + bins_ + half * inner_.half_bytes(), inner_.fft.dense_slots()};
  }

  void row_to_panel(Index first, Index row, std::byte* scratch) const {
    std::byte* const line = band_line(row, scratch);
    inner_pass(line, scratch);
    for (int half = 0; half < inner_.halves() && first + row + half < outer_.pass.length; half++) {
      const simd::Slotted bins = row_bins(line, half, inner_.output_slots(), scratch);
      std::byte* const to = scratch + panel_ + outer_.fft.input_slots()[first + row + half];
      for (Index bin = 0; bin < inner_.pass.bins(); bin++)
        copy_element(to + bin * outer_.fft.line_bytes(), bins.line + bins.slots[bin]);
    }
  }

  void row_from_panel(Index first, Index row, std::byte* scratch) const {
    std::byte* const line = band_line(row, scratch);
    for (int half = 0; half < inner_.halves(); half++) {
      const simd::Slotted bins = row_bins(line, half, inner_.fft.input_slots(), scratch);
      const Index index = std::min(first + row + half, outer_.pass.length - 1);
      const std::byte* const from = scratch + panel_ + outer_.output_slots()[index];
      for (Index bin = 0; bin < inner_.pass.bins(); bin++)
        copy_element(bins.line + bins.slots[bin], from + bin * outer_.fft.line_bytes());
    }
    inner_pass(line, scratch);
  }

  void copy_element(std::byte* to, const std::byte* from) const {
    std::memcpy(to, from, Index{2} * kernels_.vector_bytes);
  }

  void inner_pass(std::byte* line, std::byte* scratch) const {
    simd::Prefetch nothing;
    inner_.run(line, scratch + bins_, inner_.reads_bins() ? inner_.pass.bins() : inner_.pass.length, nullptr,
               {}, scratch + work_, nothing);
  }

  void outer_pass(std::byte* scratch) const {
    simd::Prefetch nothing;
    for (Index bin = 0; bin < inner_.pass.bins(); bin++) {
      outer_.run(scratch + panel_ + bin * outer_.fft.line_bytes(), nullptr, outer_.pass.length, nullptr, {},
                 scratch + work_, nothing);
    }
  }

  NativePass inner_;
  NativePass outer_;
  const simd::Kernels& kernels_;
  ScratchLayout layout_;
  Index band_;
  Index bins_;
  Index panel_;
  Index work_;
  LanePort port_;
  Index planes_in_item_;
  std::vector<simd::Slot> band_slots_;   // Of a band's values, in the field's order.
  std::vector<simd::Slot> panel_slots_;  // Of a plane's bins, in the spectrum's.
};

}  // namespace

bool suits_narrow_plane_work(const Lines& lines) {
  const Pass& inner = lines.passes.front();
  const Pass& outer = lines.passes.back();
  const auto is_whole = [&](const HostBlock& block) {
    return block.box.extent(outer.dim) == outer.length &&
           block.box.extent(inner.dim) == (block.element.complex ? inner.bins() : inner.length);
  };
  return inner.is_plain() && outer.is_plain() && is_whole(lines.source.front()) &&
         is_whole(lines.target.front()) && cpu_planes_are_narrow(inner, outer, lines.starts.count());
}

std::unique_ptr<Work> make_narrow_plane_work(Lines lines, PassTables& tables) {
  return std::make_unique<NarrowPlaneWork>(std::move(lines), tables);
}

}  // namespace fftbench
