#include "cpu/native/panel_port.h"

#include <cstring>

namespace fftbench {
namespace {

constexpr Index staged_rows = simd::largest_unrolled_radix;
constexpr Index prefetched_bytes = Index{8} << 10;
constexpr Index most_rows_ahead = 128;

}  // namespace

simd::Rows rows_of(const HostBlock& block, int dim, const Strip& strip) {
  Coord start = strip.start;
  start[dim] = block.box.lo[dim];
  return {block.at(start), block.strides[dim] * block.element.bytes(), block.box.extent(dim),
          strip.width * block.element.components()};
}

simd::Prefetch prefetch_of(const simd::Rows& rows, Scalar scalar) {
  const Index row_bytes = rows.scalars * bytes_of(scalar);
  if (row_bytes == rows.pitch) return {rows.first, 0, row_bytes * rows.count, 1};
  return {rows.first, rows.pitch, row_bytes, rows.count};
}

PanelPort::PanelPort(const Lines& lines, const NativePass& pass, Index width, ScratchLayout& layout)
    : lines_(lines),
      pass_(pass),
      store_(lines.precision, 1, lines.streams),
      scale_(lines.scale * pass.load_scale()),
      pitch_(Converter::staged_pitch(width * 2 * bytes_of(lines.precision))),
      staging_(layout.take(store_.is_plain_copy() ? 0 : staged_rows * pitch_) + Converter::line_bytes),
      spare_row_(layout.take(pitch_)),
      row_table_(layout.take((pass.pass.fft_length() + most_rows_ahead) * Index{sizeof(std::byte*)})),
      rows_to_pick_(layout.take(pass.pass.is_mapped() || lines.has_even_factor()
                                    ? pass.pass.length * Index{sizeof(std::byte*)}
                                    : 0)) {}

simd::Panel PanelPort::panel_at(std::byte* first, bool of_bins, const simd::Slot* slots,
                                const HostBlock& block) const {
  const Index row = block.box.lo[pass_.pass.dim];
  if (of_bins) return {first, pass_.half_bytes(), pass_.fft.dense_slots() + row};
  return {first, pass_.fft.line_bytes(), slots + row};
}

simd::StageRows PanelPort::stage_rows(std::span<const HostBlock> blocks, const Strip& strip,
                                      const simd::Stage& stage, const simd::Slot* places, std::byte* scratch,
                                      std::span<const simd::Slot> picks) const {
  auto** table = reinterpret_cast<std::byte**>(scratch + row_table_);
  auto** to_pick = reinterpret_cast<std::byte**>(scratch + rows_to_pick_);
  const Index length = pass_.pass.fft_length();
  Index index = 0;
  for (const HostBlock& block : blocks) {
    const simd::Rows rows = rows_of(block, pass_.pass.dim, strip);
    for (Index i = 0; i < rows.count; i++, index++)
      (picks.empty() ? table[places[index]] : to_pick[index]) = rows.first + i * rows.pitch;
  }
  if (index < length) std::memset(scratch + spare_row_, 0, pitch_);
  for (index = picks.empty() ? index : 0; index < length; index++)
    table[places[index]] =
        picks.empty() || picks[index] == no_index ? scratch + spare_row_ : to_pick[picks[index]];

  const Index scalars = strip.width * blocks.front().element.components();
  const Index butterfly_bytes = stage.radix * scalars * bytes_of(lines_.precision);
  const Index ahead =
      std::min(ceil_div(prefetched_bytes, butterfly_bytes), most_rows_ahead / stage.radix) * stage.radix;
  std::fill_n(table + length, ahead, scratch + spare_row_);
  return {table, table + ahead, scalars};
}

void PanelPort::load(std::span<const HostBlock> source, const Strip& strip, std::byte* panel,
                     std::byte* scratch) const {
  const LineFft& fft = pass_.fft;
  if (pass_.joined.entry) {
    simd::StageRows rows =
        stage_rows(source, strip, *fft.entry(), fft.entry_places(), scratch, pass_.in.picks);
    if (!pass_.in.factors.empty()) rows.factors = pass_.in.factors.data();
    return pass_.kernels.enter(*fft.entry(), rows, {panel, fft.line_bytes()}, scale_);
  }
  for (const HostBlock& block : source) {
    pass_.kernels.gather(rows_of(block, pass_.pass.dim, strip),
                         panel_at(panel, pass_.reads_bins(), pass_.value_input_slots(), block),
                         block.element.complex || pass_.pairs_lines, scale_);
  }
}

void PanelPort::store(std::byte* panel, const Strip& strip, std::span<const HostBlock> target,
                      std::byte* scratch, Index spare_columns) const {
  const LineFft& fft = pass_.fft;
  if (pass_.joined.exit) {
    const simd::Slot* places = fft.exit_places(pass_.action != Action::forward && !pass_.pass.is_mapped());
    const simd::StageRows rows = stage_rows(target, strip, *fft.exit(), places, scratch, pass_.out.picks);
    if (store_.is_plain_copy()) return pass_.kernels.leave(*fft.exit(), {panel, fft.line_bytes()}, rows);
    leave_staged(*fft.exit(), {panel, fft.line_bytes()}, rows, spare_columns, scratch);
  } else {
    for (const HostBlock& block : target) {
      scatter(panel_at(panel, pass_.writes_bins(), pass_.value_output_slots(), block),
              rows_of(block, pass_.pass.dim, strip), scratch);
    }
  }
  store_.finish();
}

void PanelPort::leave_staged(simd::Stage stage, const simd::Panel& panel, const simd::StageRows& rows,
                             Index spare_columns, std::byte* scratch) const {
  std::array<std::byte*, staged_rows> staged{};
  for (int k = 0; k < stage.radix; k++) staged[k] = scratch + staging_ + k * pitch_;
  const Index butterflies = std::exchange(stage.count, 1);
  for (Index m = 0; m < butterflies; m++, stage.offsets++) {
    pass_.kernels.leave(stage, panel, {staged.data(), staged.data(), rows.scalars});
    std::byte* const* to = rows.rows + m * stage.radix;
    for (int k = 0; k < stage.radix; k++) {
      if (to[k] == scratch + spare_row_) continue;
      store_.store_row(m > 0 ? to[k - stage.radix] : nullptr, {to[k], staged[k]},
                       {m + 1 < butterflies ? to[k + stage.radix] : nullptr, staged[k]},
                       rows.scalars + 2 * spare_columns);
    }
  }
}

void PanelPort::scatter(simd::Panel panel, const simd::Rows& rows, std::byte* scratch) const {
  const bool complex = lines_.target.front().element.complex || pass_.pairs_lines;
  if (store_.is_plain_copy()) return pass_.kernels.scatter(panel, rows, complex);
  simd::Rows staged{scratch + staging_, pitch_, 0, rows.scalars};
  for (Index done = 0; done < rows.count; done += staged.count, panel.slots += staged.count) {
    staged.count = std::min(staged_rows / 2, rows.count - done);
    pass_.kernels.scatter(panel, staged, complex);
    for (Index i = 0; i < staged.count; i++)
      store_(rows.first + (done + i) * rows.pitch, staged.first + i * pitch_, rows.scalars);
  }
}

}  // namespace fftbench
