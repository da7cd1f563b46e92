#include "cpu/native/row_pass.h"

#include "cpu/native/native_work.h"

namespace fftbench {
namespace {

class RowWork final : public LineWork {
 public:
  RowWork(Lines lines, PassTables& tables) : LineWork(std::move(lines)), rows_(lines_, tables, layout_) {}

  Index item_count() const override { return ceil_div(lines_.starts.count(), rows_.lines_at_once()); }
  Index scratch_bytes() const override { return layout_.bytes; }

  void run(Index item, std::byte* scratch) const override {
    const Group group{lines_.starts, item * rows_.lines_at_once()};
    simd::Prefetch ahead =
        rows_.port().prefetch(lines_.source, {group.starts, group.first + rows_.lines_at_once()});
    rows_.run(lines_.source, group, lines_.target, scratch, ahead);
    rows_.port().finish();
  }

 private:
  ScratchLayout layout_;
  RowPass rows_;
};

}  // namespace

RowPass::RowPass(const Lines& lines, PassTables& tables, ScratchLayout& layout)
    : lines_(lines),
      pass_(lines.passes.front(), lines, row_kind(lines), tables),
      line_(layout.take(pass_.fft.line_bytes())),
      bins_(layout.take(pass_.bins_bytes())),
      factors_(layout.take(lines.factor ? pass_.bins_bytes() : 0)),
      work_(layout.take(pass_.fft.work_bytes())),
      port_(lines, pass_, layout) {}

void RowPass::run(std::span<const HostBlock> source, const Group& group, std::span<const HostBlock> target,
                  std::byte* scratch, simd::Prefetch& ahead) const {
  std::array<Multiplier, 2> multipliers;
  for (int half = 0; half < pass_.halves(); half++) multipliers[half] = multiplier(group, half, scratch);
  port_.load(source, group, scratch + (pass_.reads_bins() ? bins_ : line_));
  pass_.run(scratch + line_, scratch + bins_, lines_.source_length(lines_.dim), multipliers.data(), {},
            scratch + work_, ahead);
  port_.store(scratch + (pass_.writes_bins() ? bins_ : line_), group, target, scratch);
}

Multiplier RowPass::multiplier(const Group& group, int half, std::byte* scratch) const {
  Multiplier result;
  if (lines_.action == Action::poisson) {
    const Index first = group.line(half, pass_.kernels.lanes);
    for (int lane = 0; lane < pass_.kernels.lanes; lane++) {
      const Index line = first + lane < lines_.starts.count() ? first + lane : first;
      result.wave_numbers[lane] = result.wave_numbers[simd::most_lanes + lane] =
          lines_.wave_number_across(index_at(lines_.starts, line));
    }
  }
  if (!lines_.factor) return result;
  if (lines_.has_even_factor()) {
    result.line = scratch + factors_;
    pass_.unfold_factor(lines_, group.first, lines_.starts.count() - group.first, result.line);
    return result;
  }
  const simd::LaneRows rows = port_.lane_rows(*lines_.factor, group, half);
  if (std::count(rows.rows, rows.rows + rows.count, rows.rows[0]) == rows.count) {
    result.scalars = rows.rows[0];
    result.stride = lines_.factor->element.bytes();
  } else {
    result.line = scratch + factors_ + half * pass_.half_bytes();
    pass_.kernels.to_lanes(rows, {result.line, pass_.fft.dense_slots()}, true, 1);
  }
  return result;
}

std::unique_ptr<Work> make_row_work(Lines lines, PassTables& tables) {
  return std::make_unique<RowWork>(std::move(lines), tables);
}

}  // namespace fftbench
