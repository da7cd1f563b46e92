#include <cstring>

#include "cpu/knob.h"
#include "cpu/native_work.h"
#include "cpu/panel_port.h"
#include "plan/cpu_limits.h"

namespace fftbench {
namespace {

class ColumnWork final : public Work {
 public:
  ColumnWork(Lines lines, const LineFft& fft)
      : lines_(std::move(lines)),
        pass_(fft, lines_.passes.front(), lines_.action, lines_.precision),
        tiles_across_(ceil_div(lines_.adjacent, pass_.lines_at_once())),
        strips_across_(ceil_div(tiles_across_, widest_strip())),
        tiles_(ceil_div(tiles_across_, strips_across_)),
        bins_step_(pass_.reads_bins() || pass_.writes_bins() ? 2 * pass_.half_bytes() : 0),
        panel_(layout_.take(tiles_ * fft.line_bytes())),
        bins_(layout_.take(std::max(tiles_ * bins_step_, pass_.bins_bytes()))),
        factors_(layout_.take(gathers_factor() ? tiles_ * pass_.halves() * pass_.half_bytes() : 0)),
        work_(layout_.take(fft.work_bytes())),
        port_(lines_, pass_, tiles_ * pass_.lines_at_once(), layout_) {}

  Index item_count() const override { return lines_.starts.count() / lines_.adjacent * strips_across_; }
  Index scratch_bytes() const override { return layout_.bytes; }

  void run(Index item, std::byte* scratch) const override {
    const NumberedStrip now = strip(item);
    load(now, scratch);

    const Strip next = strip(std::min(item + 1, item_count() - 1));
    auto piece = lines_.source.begin();
    simd::Prefetch ahead;
    for (Index tile = 0; tile * pass_.lines_at_once() < now.width; tile++) {
      if (ahead.rows <= 0 && piece != lines_.source.end() && prefetches_) {
        ahead = prefetch_of(rows_of(*piece, lines_.dim, next), piece->element.scalar);
        ++piece;
      }
      std::array<Multiplier, 2> multipliers;
      for (int half = 0; half < pass_.halves(); half++)
        multipliers[half] = multiplier(now, tile * pass_.halves() + half, scratch);
      pass_.run(scratch + panel_ + tile * pass_.fft.line_bytes(), scratch + bins_ + tile * bins_step_,
                lines_.source_length(lines_.dim), multipliers.data(), port_.joined(), scratch + work_, ahead);
    }

    port_.store(scratch + (pass_.writes_bins() ? bins_ : panel_), now, scratch);
  }

 private:
  struct NumberedStrip : Strip {
    Index first = 0;  // Among all lines.
  };

  bool gathers_factor() const { return lines_.factor && lines_.factor->strides[inner_dim] != 0; }

  // In tiles. Memory is slow in runs of less than a few cache lines, so long lines outgrow the L2 cache.
  Index widest_strip() const {
    const Index panels = 1 + (gathers_factor() ? 1 : 0) + (pass_.reads_bins() || pass_.writes_bins() ? 1 : 0);
    const Index narrowest =
        pass_.pass.length <= 8192 ? knob("NARROW", 512) / (2 * pass_.kernels.vector_bytes) : 1;
    return std::max(knob("PANEL", 280) * 1024 / panels / pass_.fft.line_bytes(), narrowest);
  }

  NumberedStrip strip(Index item) const {
    const Index across = item % strips_across_;
    const Index begin = across * tiles_across_ / strips_across_ * pass_.lines_at_once();
    const Index end = (across + 1) * tiles_across_ / strips_across_ * pass_.lines_at_once();
    const Index first = item / strips_across_ * lines_.adjacent + begin;
    return {{index_at(lines_.starts, first), std::min(end, lines_.adjacent) - begin}, first};
  }

  void load(const Strip& now, std::byte* scratch) const {
    port_.load(now, scratch + (pass_.reads_bins() ? bins_ : panel_), scratch);
    if (gathers_factor()) {
      pass_.kernels.gather(rows_of(*lines_.factor, lines_.dim, now),
                           {scratch + factors_, pass_.half_bytes(), pass_.fft.dense_slots()}, true, 1);
    }
    // In a real pass, a stale second half would spoil the first.
    const Index vectors = ceil_div(now.width, pass_.kernels.lanes);
    if (vectors % pass_.halves() == 0) return;
    if (pass_.reads_bins())
      std::memset(scratch + bins_ + vectors * pass_.half_bytes(), 0, pass_.half_bytes());
    if (gathers_factor())
      std::memset(scratch + factors_ + vectors * pass_.half_bytes(), 0, pass_.half_bytes());
  }

  Multiplier multiplier(const NumberedStrip& now, Index vector, std::byte* scratch) const {
    Multiplier result;
    if (lines_.action == Action::poisson) {
      for (int lane = 0; lane < pass_.kernels.lanes; lane++) {
        const Index column = std::min(vector * pass_.kernels.lanes + lane, now.width - 1);
        result.wave_numbers[lane] = lines_.wave_number_across(index_at(lines_.starts, now.first + column));
      }
    } else if (gathers_factor()) {
      result.line = scratch + factors_ + vector * pass_.half_bytes();
    } else if (lines_.factor) {
      const simd::Rows rows = rows_of(*lines_.factor, lines_.dim, now);
      result.scalars = rows.first;
      result.stride = rows.pitch;
    }
    return result;
  }

  Lines lines_;
  NativePass pass_;
  bool prefetches_ = knob("CPRE", 1);
  Index tiles_across_;  // A tile is the lines that one call of the pass takes.
  Index strips_across_;
  Index tiles_;  // In the widest strip.
  Index bins_step_;
  ScratchLayout layout_;
  Index panel_;
  Index bins_;
  Index factors_;
  Index work_;
  PanelPort port_;
};

}  // namespace

std::unique_ptr<Work> make_column_work(Lines lines, const LineFft& fft) {
  return std::make_unique<ColumnWork>(std::move(lines), fft);
}

}  // namespace fftbench
