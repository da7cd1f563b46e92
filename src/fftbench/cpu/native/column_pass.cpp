#include "cpu/native/column_pass.h"

#include "cpu/native/native_work.h"

namespace fftbench {
namespace {

class ColumnWork final : public LineWork {
 public:
  ColumnWork(Lines lines, PassTables& tables)
      : LineWork(std::move(lines)), columns_(lines_, tables, layout_) {}

  Index item_count() const override { return columns_.strips().count(); }
  Index scratch_bytes() const override { return layout_.bytes; }

  void run(Index item, std::byte* scratch) const override {
    const Strips& strips = columns_.strips();
    Lookahead coming{lines_.source, lines_.dim, strips[std::min(item + 1, item_count() - 1)]};
    columns_.run(lines_.source, strips[item], lines_.target, scratch, coming);
  }

 private:
  ScratchLayout layout_;
  ColumnPass columns_;
};

}  // namespace

ColumnPass::ColumnPass(const Lines& lines, PassTables& tables, ScratchLayout& layout)
    : lines_(lines),
      pass_(lines.passes.front(), lines, column_kind(lines), tables),
      has_line_panel_(!pass_.reads_bins() || !pass_.writes_bins()),
      has_bins_panel_(pass_.reads_bins() || pass_.writes_bins()),
      strips_(lines, pass_, int{has_line_panel_} + int{has_bins_panel_} + int{lines.factor_varies()}),
      line_step_(has_line_panel_ ? pass_.fft.line_bytes() : 0),
      bins_step_(has_bins_panel_ ? pass_.half_bytes() : 0),
      panel_(layout.take(std::max(strips_.most_tiles() * line_step_, pass_.fft.line_bytes()))),
      bins_(layout.take(std::max(strips_.most_tiles() * bins_step_, pass_.bins_bytes()))),
      factors_(layout.take(
          lines.factor_varies() || lines.has_even_factor() ? strips_.most_tiles() * pass_.half_bytes() : 0)),
      work_(layout.take(pass_.fft.work_bytes())),
      port_(lines, pass_, strips_.most_lines(), layout) {}

void ColumnPass::run(std::span<const HostBlock> source, const Strip& strip, std::span<const HostBlock> target,
                     std::byte* scratch, Lookahead& coming) const {
  port_.load(source, strip, scratch + (pass_.reads_bins() ? bins_ : panel_), scratch);
  if (lines_.factor_varies() && !lines_.has_even_factor()) {
    pass_.kernels.gather(rows_of(*lines_.factor, lines_.dim, strip),
                         {scratch + factors_, pass_.half_bytes(), pass_.fft.dense_slots()}, true, 1);
  }
  std::array<Multiplier, 2> multipliers;
  for (Index tile = 0; tile < strips_.tiles(strip); tile++) {
    for (int half = 0; half < pass_.halves() && lines_.action > Action::inverse; half++)
      multipliers[half] = multiplier(strip, tile, half, scratch);
    pass_.run(scratch + panel_ + tile * line_step_, scratch + bins_ + tile * bins_step_,
              lines_.source_length(lines_.dim), multipliers.data(), pass_.joined, scratch + work_,
              coming.due());
  }
  port_.store(scratch + (pass_.writes_bins() ? bins_ : panel_), strip, target, scratch);
}

// Paired columns take turns in a row, as the parts of complex values do.
Multiplier ColumnPass::multiplier(const Strip& strip, Index tile, int half, std::byte* scratch) const {
  Multiplier result;
  if (lines_.action == Action::poisson) {
    for (int lane = 0; lane < pass_.kernels.lanes; lane++) {
      const Index column =
          std::min((tile * pass_.kernels.lanes + lane) * pass_.halves() + half, strip.width - 1);
      result.wave_numbers[lane] = result.wave_numbers[simd::most_lanes + lane] =
          lines_.wave_number_across(index_at(lines_.starts, strip.first + column));
    }
  } else if (lines_.factor_varies() || lines_.has_even_factor()) {
    result.line = scratch + factors_ + tile * pass_.half_bytes();
    const Index before = tile * pass_.kernels.lanes;
    if (lines_.has_even_factor())
      pass_.unfold_factor(lines_, strip.first + before, strip.width - before, result.line);
  } else {
    const simd::Rows rows = rows_of(*lines_.factor, lines_.dim, strip);
    result.scalars = rows.first;
    result.stride = rows.pitch;
  }
  return result;
}

std::unique_ptr<Work> make_column_work(Lines lines, PassTables& tables) {
  return std::make_unique<ColumnWork>(std::move(lines), tables);
}

}  // namespace fftbench
