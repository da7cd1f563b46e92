#include <cstring>

#include "cpu/native/edge_bins.h"
#include "cpu/native/lane_port.h"
#include "cpu/native/native_work.h"
#include "cpu/native/panel_port.h"

namespace fftbench {
namespace {

// The plane waits between its two passes in a panel: the outer pass's lines, side by side.
class PlaneWork final : public LineWork {
 public:
  PlaneWork(Lines lines, PassTables& tables)
      : LineWork(std::move(lines)),
        inner_(lines_.passes.front(), lines_, row_kind(lines_), tables),
        outer_(lines_.passes.back(), lines_, LineFft::Kind::strided, tables),
        kernels_(inner_.kernels),
        shares_edge_bins_(can_share_edge_bins(lines_, kernels_.lanes)),
        // A derivative has nothing in a real line's last bin.
        width_(inner_.pass.kept() -
               int{shares_edge_bins_ || (inner_.pass.real && inner_.pass.differentiates)}),
        columns_(inner_.halves_maps ? ceil_div(width_, 2) : width_),
        tiles_(ceil_div(columns_, kernels_.lanes)),
        line_(layout_.take(inner_.fft.line_bytes() + kernels_.vector_bytes)),
        panel_(layout_.take(tiles_ * outer_.fft.line_bytes())),
        edge_rows_(layout_.take(outer_.fft.length() * Index{sizeof(std::byte*)})),
        work_(layout_.take(std::max(inner_.fft.work_bytes(), outer_.fft.work_bytes()))),
        lane_port_(lines_, inner_, layout_),
        panel_port_(lines_, outer_, inner_.pass.bins(), layout_) {
    const bool forward = lines_.action == Action::forward;
    const simd::Slot* slots = forward ? inner_.output_slots() : inner_.input_slots();
    for (Index i = 0; i < width_ && inner_.halves() == 1; i++) {
      part_slots_[inner_.halves_maps ? i % 2 : 0].push_back(slots[i]);
      if (!inner_.halves_maps) part_slots_[1].push_back(slots[i] + kernels_.vector_bytes);
    }
    // An odd real column is paired with any values, or with a place to drop them.
    part_slots_[1].push_back(forward ? slots[0] : static_cast<simd::Slot>(inner_.fft.line_bytes()));
  }

  Index item_count() const override { return lines_.starts.count(); }
  Index scratch_bytes() const override { return layout_.bytes; }

  void run(Index item, std::byte* scratch) const override {
    const Coord start = index_at(lines_.starts, item);
    const Coord next = index_at(lines_.starts, std::min(item + 1, item_count() - 1));
    if (lines_.action == Action::forward) {
      forward(start, next, scratch);
    } else {
      inverse(start, next, scratch);
    }
  }

 private:
  Group first_group(const Coord& start, const HostBlock& block) const {
    const Box first{start, {start[0] + 1, start[1] + 1, start[2] + 1, start[3] + 1}};
    return {with_range(first, outer_.pass.dim, 0, block.box.hi[outer_.pass.dim])};
  }

  simd::PanelRows panel_rows(const Group& group, int half, const simd::Slot* slots,
                             std::byte* scratch) const {
    const Index row = group.line(half, kernels_.lanes);
    const auto count = static_cast<int>(std::min<Index>(group.starts.count() - row, kernels_.lanes));
    return {{scratch + panel_, outer_.fft.line_bytes(), slots + row}, count, columns_};
  }

  simd::Parts parts(std::byte* line) const {
    return {{{line, part_slots_[0].data()}, {line, part_slots_[1].data()}}};
  }

  void inner_fft(std::byte* line, Index given, std::byte* scratch, simd::Prefetch& ahead) const {
    if (!inner_.pass.real) return inner_.run(line, nullptr, given, nullptr, {}, scratch + work_, ahead);
    if (lines_.action == Action::forward) inner_.fft.pad(line, given);
    inner_.fft.run(line, line, {}, scratch + work_, ahead);
  }

  std::byte* first_imaginary(simd::Slotted bins) const {
    return bins.line + bins.slots[0] + kernels_.vector_bytes;
  }
  std::byte* last_real(simd::Slotted bins) const { return bins.line + bins.slots[columns_]; }
  std::byte** edge_rows(std::byte* scratch) const {
    return reinterpret_cast<std::byte**>(scratch + edge_rows_);
  }

  void outer_pass(LineFft::Skip skip, std::byte* scratch, simd::Prefetch ahead) const {
    for (Index tile = 0; tile < tiles_; tile++) {
      outer_.run(scratch + panel_ + tile * outer_.fft.line_bytes(), nullptr,
                 lines_.source_length(outer_.pass.dim), nullptr, skip, scratch + work_, ahead);
    }
  }

  void forward(const Coord& start, const Coord& next, std::byte* scratch) const {
    const simd::Slotted spectrum{scratch + line_, inner_.output_slots()};
    const simd::Slot* slots = outer_.input_slots();
    for (Group group = first_group(start, lines_.source.front()); group.has(0, 0);
         group.first += inner_.lines_at_once()) {
      simd::Prefetch ahead =
          lane_port_.prefetch(lines_.source, {group.starts, group.first + inner_.lines_at_once()});
      lane_port_.load(lines_.source, group, spectrum.line);
      inner_fft(spectrum.line, lines_.source_length(inner_dim), scratch, ahead);
      if (inner_.halves() == 2) {
        simd::PanelRows second = panel_rows(group, 1, slots, scratch);
        if (!group.has(1, kernels_.lanes)) second.count = 0;
        kernels_.split_to_panel(spectrum, inner_.pass.length, panel_rows(group, 0, slots, scratch), second);
      } else {
        if (inner_.pass.real)
          kernels_.separate(spectrum, spectrum, inner_.fft.length(), inner_.fft.pair_twiddles(false), ahead);
        if (shares_edge_bins_)
          std::memcpy(first_imaginary(spectrum), last_real(spectrum), kernels_.vector_bytes);
        kernels_.to_panel(parts(spectrum.line), panel_rows(group, 0, slots, scratch), ahead);
      }
    }
    outer_pass({false, outer_.joined.exit}, scratch,
               lane_port_.prefetch(lines_.source, first_group(next, lines_.source.front())));
    panel_port_.store(scratch + panel_, {start, width_}, lines_.target, scratch, int{shares_edge_bins_});
    if (shares_edge_bins_) part_edge_bins(lines_, start, edge_rows(scratch));
  }

  void inverse(const Coord& start, const Coord& next, std::byte* scratch) const {
    if (shares_edge_bins_) join_edge_bins(lines_, start, edge_rows(scratch));
    panel_port_.load(lines_.source, {start, width_}, scratch + panel_, scratch);
    const simd::Slotted spectrum{scratch + line_, inner_.fft.input_slots()};
    const simd::Slot* slots = outer_.output_slots();
    const HostBlock& source = lines_.source.front();
    simd::Prefetch next_plane =
        prefetch_of(rows_of(source, outer_.pass.dim, {next, inner_.pass.kept()}), source.element.scalar);
    outer_pass({outer_.joined.entry, false}, scratch, {});
    for (Group group = first_group(start, lines_.target.front()); group.has(0, 0);
         group.first += inner_.lines_at_once()) {
      // Rows that are stored through the cache are fetched first, like any others.
      simd::Prefetch rows = lane_port_.prefetch(lines_.target, group);
      simd::Prefetch& ahead = lines_.streams ? next_plane : rows;
      if (inner_.halves() == 2) {
        kernels_.merge_from_panel(panel_rows(group, 0, slots, scratch), panel_rows(group, 1, slots, scratch),
                                  inner_.pass.length, spectrum);
      } else {
        kernels_.from_panel(panel_rows(group, 0, slots, scratch), parts(spectrum.line), ahead);
        if (shares_edge_bins_)
          std::memcpy(last_real(spectrum), first_imaginary(spectrum), kernels_.vector_bytes);
        if (inner_.pass.real && !inner_.pass.is_plain()) inner_.prepare_bins(spectrum, columns_);
        if (inner_.pass.real)
          kernels_.combine(spectrum, spectrum, inner_.fft.length(), inner_.fft.pair_twiddles(true), ahead);
      }
      inner_fft(spectrum.line, width_, scratch, ahead);
      lane_port_.store(spectrum.line, group, lines_.target, scratch);
    }
    lane_port_.finish();
  }

  NativePass inner_;
  NativePass outer_;
  const simd::Kernels& kernels_;
  bool shares_edge_bins_;
  Index width_;
  Index columns_;  // Complex ones. Two real columns make one.
  Index tiles_;
  ScratchLayout layout_;
  Index line_;
  Index panel_;
  Index edge_rows_;
  Index work_;
  LanePort lane_port_;
  PanelPort panel_port_;
  std::array<std::vector<simd::Slot>, 2> part_slots_;  // In the line, of those columns' two parts.
};

}  // namespace

bool suits_plane_work(const Lines& lines) {
  const Pass& inner = lines.passes.front();
  if (inner.real) return inner.is_plain() || lines.can_halve();
  return !lines.has_real_field() || (lines.can_halve_maps() && !lines.passes.back().real);
}

std::unique_ptr<Work> make_plane_work(Lines lines, PassTables& tables) {
  return std::make_unique<PlaneWork>(std::move(lines), tables);
}

}  // namespace fftbench
