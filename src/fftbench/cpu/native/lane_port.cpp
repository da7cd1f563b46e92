#include "cpu/native/lane_port.h"

#include "cpu/native/panel_port.h"

namespace fftbench {

LanePort::LanePort(const Lines& lines, const NativePass& pass, ScratchLayout& layout)
    : lines_(lines),
      pass_(pass),
      store_(lines.precision, 1, lines.streams),
      pitch_(Converter::staged_pitch(pass.pass.bins() * 2 * bytes_of(lines.precision))),
      staging_(layout.take(store_.is_plain_copy() ? 0 : pass.kernels.lanes * pitch_) +
               Converter::line_bytes) {}

simd::Slotted LanePort::place(std::byte* line, int half, bool of_bins, const simd::Slot* slots,
                              const HostBlock& block) const {
  const Index first = block.box.lo[lines_.dim];
  std::byte* const part = line + half * (of_bins ? pass_.half_bytes() : pass_.kernels.vector_bytes);
  if (of_bins) return {part, pass_.fft.dense_slots() + first};
  return {part, slots + (pass_.fft.halved() ? first / 2 : first)};
}

simd::LaneRows LanePort::lane_rows(const HostBlock& block, const Group& group, int half) const {
  const Box& starts = group.starts;
  const int lanes = pass_.kernels.lanes;
  const Index first = group.line(half, lanes);
  simd::LaneRows rows{.count = static_cast<int>(std::min<Index>(starts.count() - first, lanes)),
                      .scalars = block.box.extent(lines_.dim) * block.element.components()};
  int along = inner_dim;
  while (along > 0 && starts.extent(along) == 1) along--;
  const Index pitch = block.strides[along] * block.element.bytes();
  for (int lane = 0; lane < rows.count;) {
    const Coord start = index_at(starts, first + lane);
    std::byte* row = lines_.entry(block, start);
    for (Index i = start[along]; i < starts.hi[along] && lane < rows.count; i++, row += pitch)
      rows.rows[lane++] = row;
  }
  std::fill(rows.rows + rows.count, rows.rows + lanes, rows.rows[0]);
  return rows;
}

simd::LaneRows LanePort::staged(const simd::LaneRows& rows, std::byte* scratch) const {
  simd::LaneRows result = rows;
  for (int lane = 0; lane < pass_.kernels.lanes; lane++)
    result.rows[lane] = scratch + staging_ + (lane < rows.count ? lane : 0) * pitch_;
  return result;
}

void LanePort::load(std::span<const HostBlock> source, const Group& group, std::byte* line) const {
  for (int half = 0; half < pass_.halves(); half++) {
    for (const HostBlock& block : source) {
      pass_.kernels.to_lanes(lane_rows(block, group, half),
                             place(line, half, pass_.reads_bins(), pass_.input_slots(), block),
                             block.element.complex || pass_.fft.halved(), lines_.scale * pass_.load_scale());
    }
  }
}

void LanePort::store(std::byte* line, const Group& group, std::span<const HostBlock> target,
                     std::byte* scratch) const {
  for (int half = 0; half < pass_.halves() && group.has(half, pass_.kernels.lanes); half++) {
    for (const HostBlock& block : target) {
      const simd::LaneRows rows = lane_rows(block, group, half);
      const simd::LaneRows wide = store_.is_plain_copy() ? rows : staged(rows, scratch);
      pass_.kernels.from_lanes(place(line, half, pass_.writes_bins(), pass_.output_slots(), block), wide,
                               block.element.complex || pass_.fft.halved());
      if (store_.is_plain_copy()) continue;
      const auto row = [&](int lane) {
        return lane >= 0 && lane < rows.count ? Converter::Row{rows.rows[lane], wide.rows[lane]}
                                              : Converter::Row{};
      };
      for (int lane = 0; lane < rows.count; lane++)
        store_.store_row(row(lane - 1).to, row(lane), row(lane + 1), rows.scalars);
    }
  }
}

simd::Prefetch LanePort::prefetch(std::span<const HostBlock> side, const Group& group) const {
  const Index count = std::min(pass_.lines_at_once(), group.starts.count() - group.first);
  if (count < 2) return {};
  const HostBlock& block = side.front();
  std::byte* row = lines_.entry(block, index_at(group.starts, group.first));
  const Index pitch = lines_.entry(block, index_at(group.starts, group.first + 1)) - row;
  return prefetch_of({row, pitch, count, block.box.extent(lines_.dim) * block.element.components()},
                     block.element.scalar);
}

}  // namespace fftbench
