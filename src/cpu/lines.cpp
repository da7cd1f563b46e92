#include "cpu/lines.h"

namespace fftbench {
namespace {

constexpr Index cached_bytes = Index{8} << 20;

// How many lines lie side by side in a block. A factor that is broadcast over them counts too.
Index side_by_side(const HostBlock& block, const Box& starts, int dim) {
  const Index step = block.strides[inner_dim];
  Index run = 1;
  for (int d = inner_dim; d > dim && (starts.extent(d) == 1 || block.strides[d] == run * step); d--)
    run *= starts.extent(d);
  return run;
}

}  // namespace

HostBlock host_block(const View& view, const Memory* memory) {
  return {memory != nullptr ? memory->address(view) : nullptr, view.element, view.box, view.strides};
}

Coord index_at(const Box& box, Index position) {
  Coord index = box.lo;
  for (int d = inner_dim; d >= 0 && position > 0; d--) {
    index[d] += position % box.extent(d);
    position /= box.extent(d);
  }
  return index;
}

Lines::Lines(const Transform& step, const Memory* memory)
    : action(step.action),
      precision(step.precision),
      passes(step.passes),
      periods(step.periods),
      scale(step.scale),
      dim(step.passes.front().dim),
      starts(step.source.front().box) {
  for (const Pass& pass : passes) starts = with_range(starts, pass.dim, 0, 1);
  for (const View& view : step.source) source.push_back(host_block(view, memory));
  for (const View& view : step.target) target.push_back(host_block(view, memory));
  std::vector<HostBlock> blocks = source;
  blocks.insert(blocks.end(), target.begin(), target.end());
  if (step.factor) blocks.push_back(*(factor = host_block(*step.factor, memory)));

  contiguous = std::ranges::all_of(blocks, [&](const HostBlock& block) { return block.strides[dim] == 1; });
  adjacent = starts.count();
  for (const HostBlock& block : blocks) adjacent = std::min(adjacent, side_by_side(block, starts, dim));

  Index target_bytes = 0;
  for (const View& view : step.target) target_bytes += view.span_bytes();
  const View& first = step.target.front();
  const bool in_place =
      first.buffer == step.source.front().buffer && first.offset == step.source.front().offset;
  streams = !in_place && target_bytes > cached_bytes;
}

bool Lines::can_halve() const {
  const auto in_real_pieces = [](const std::vector<HostBlock>& side) {
    return side.size() > 1 && !side.front().element.complex;
  };
  const Pass& first = passes.front();
  return first.real && first.length % 2 == 0 && contiguous && !in_real_pieces(source) &&
         !in_real_pieces(target);
}

double Lines::wave_number_across(const Coord& start) const {
  double sum = 0;
  for (int d = 0; d < dims; d++) {
    if (d == dim || periods[d] == 0) continue;
    const auto k = static_cast<double>(std::min(start[d], periods[d] - start[d]));
    sum += k * k;
  }
  return sum;
}

}  // namespace fftbench
