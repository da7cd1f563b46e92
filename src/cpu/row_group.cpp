#include "cpu/row_group.h"

namespace fftbench {

RowGroup::RowGroup(const Lines& lines, const LineFft& fft, ScratchLayout& layout)
    : lines_(lines),
      pass_(fft, lines.passes.front(), lines.action, lines.precision),
      line_(layout.take(fft.line_bytes())),
      bins_(layout.take(pass_.bins_bytes())),
      work_(layout.take(fft.work_bytes())),
      port_(lines, pass_.pass.bins() * 2 * bytes_of(lines.precision), pass_.kernels.lanes, layout) {}

simd::Slotted RowGroup::place(int half, bool in_bins, bool complex, const simd::Slot* slots,
                              std::byte* scratch) const {
  if (in_bins) return {pass_.parts(scratch + bins_ + half * pass_.half_bytes()), pass_.fft.dense_slots()};
  return {pass_.parts(scratch + line_ + (complex ? 0 : half * pass_.kernels.vector_bytes)), slots};
}

simd::Slotted RowGroup::input(int half, std::byte* scratch) const {
  return place(half, pass_.reads_bins(), !pass_.pass.real, pass_.fft.input_slots(), scratch);
}

simd::Slotted RowGroup::output(int half, std::byte* scratch) const {
  return place(half, pass_.writes_bins(), !pass_.pass.real, pass_.fft.output_slots(), scratch);
}

simd::LaneRows RowGroup::lane_rows(const HostBlock& block, const Box& starts, Index first,
                                   Addresses& addresses) const {
  const int count = static_cast<int>(std::clamp<Index>(starts.count() - first, 0, pass_.kernels.lanes));
  Coord start = index_at(starts, first);
  for (int lane = 0; lane < count; lane++) {
    addresses[lane] = lines_.entry(block, start);
    for (int d = inner_dim; d >= 0 && ++start[d] == starts.hi[d]; d--) start[d] = starts.lo[d];
  }
  return {addresses.data(), count, pass_.kernels.vector_bytes,
          block.box.extent(lines_.dim) * block.element.components()};
}

void RowGroup::load(const Box& starts, Index first, std::byte* scratch) const {
  Addresses addresses;
  for (int half = 0; half < pass_.halves(); half++) {
    // A half without lines repeats the first, so that no stale value can spoil its partner.
    const Index line = first + half * pass_.kernels.lanes;
    for (const HostBlock& block : lines_.source) {
      simd::Slotted to = input(half, scratch);
      to.slots += block.box.lo[lines_.dim];
      port_.to_lanes(lane_rows(block, starts, line < starts.count() ? line : first, addresses), to,
                     lines_.scale * pass_.load_scale(), scratch);
    }
  }
}

void RowGroup::run(const Multiplier* multipliers, std::byte* scratch, simd::Prefetch& ahead) const {
  pass_.run(scratch + line_, scratch + bins_, lines_.source_length(lines_.dim), multipliers, scratch + work_,
            ahead);
}

void RowGroup::store(const Box& starts, Index first, std::byte* scratch) const {
  Addresses addresses;
  for (int half = 0; half < pass_.halves(); half++) {
    const Index line = first + half * pass_.kernels.lanes;
    if (line >= starts.count()) return;
    for (const HostBlock& block : lines_.target) {
      simd::Slotted from = output(half, scratch);
      from.slots += block.box.lo[lines_.dim];
      port_.from_lanes(from, lane_rows(block, starts, line, addresses), scratch);
    }
  }
}

simd::Prefetch RowGroup::prefetch(const Box& starts, Index first) const {
  if (first + 1 >= starts.count()) return {};
  const HostBlock& block = lines_.source.front();
  std::byte* row = lines_.entry(block, index_at(starts, first));
  const Index pitch = lines_.entry(block, index_at(starts, first + 1)) - row;
  const Index scalars = block.box.extent(lines_.dim) * block.element.components();
  return prefetch_of({row, pitch, std::min(size(), starts.count() - first), scalars}, block.element.scalar);
}

}  // namespace fftbench
