#include "cpu/lines.h"

namespace fftbench {
namespace {

// How many lines lie side by side in a view. A factor that is broadcast over them counts too.
Index side_by_side(const View& view, const Box& starts, int dim) {
  const Index step = view.strides[inner_dim];
  Index run = 1;
  for (int d = inner_dim; d > dim && (starts.extent(d) == 1 || view.strides[d] == run * step); d--)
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

Lines::Lines(const Transform& step)
    : action(step.action),
      precision(step.precision),
      passes(step.passes),
      views(step.source),
      waves(step.waves),
      scale(step.scale),
      conjugates(step.conjugates_factor),
      dim(step.passes.front().dim),
      starts(step.source.front().box),
      may_overwrite_source(step.may_overwrite_source),
      are_coupled(step.lines_are_coupled),
      columns_are_coupled(step.columns_are_coupled),
      streams(step.target_is_cold) {
  for (const Pass& pass : passes) starts = with_range(starts, pass.dim, 0, 1);
  for (int d = 0; d < dims && action == Action::poisson; d++) {
    for (Index i = starts.lo[d]; i < starts.hi[d] && d != dim && waves[d].points > 0; i++)
      squares[d].push_back(waves[d].squared(i));
  }
  for (const View& view : step.source) source.push_back(host_block(view));
  for (const View& view : step.target) target.push_back(host_block(views.emplace_back(view)));
  if (step.factor) factor = host_block(views.emplace_back(*step.factor));

  contiguous = std::ranges::all_of(views, [&](const View& view) { return view.strides[dim] == 1; });
  adjacent = starts.count();
  for (const View& view : views) adjacent = std::min(adjacent, side_by_side(view, starts, dim));
}

void Lines::bind(const Memory& memory) {
  auto view = views.begin();
  for (HostBlock& block : source) block.data = memory.address(*view++);
  for (HostBlock& block : target) block.data = memory.address(*view++);
  if (factor) factor->data = memory.address(*view);
}

bool Lines::can_halve() const {
  const auto divides_pair = [&](const HostBlock& block) {
    return !block.element.complex && block.box.lo[dim] % 2 != 0;
  };
  const Pass& first = passes.front();
  return first.real && first.length % 2 == 0 &&
         !(contiguous &&
           (std::ranges::any_of(source, divides_pair) || std::ranges::any_of(target, divides_pair)));
}

bool Lines::can_halve_maps() const {
  const Pass& first = passes.front();
  return first.kind != AxisKind::fft && first.kind != AxisKind::dct4 && first.kind != AxisKind::dst4 &&
         first.fft_length() % 2 == 0 && has_real_field() && action <= Action::inverse;
}

bool Lines::are_whole_runs() const {
  const auto is_whole = [&](const HostBlock& block) {
    return block.box.extent(dim) == (block.element.complex ? passes.front().bins() : passes.front().length);
  };
  return contiguous && passes.front().is_plain() &&
         (action == Action::forward || action == Action::inverse) && is_whole(source.front()) &&
         is_whole(target.front());
}

double Lines::wave_number_across(const Coord& start) const {
  double sum = 0;
  for (int d = 0; d < dims; d++) sum += squares[d].empty() ? 0 : squares[d][start[d] - starts.lo[d]];
  return sum;
}

}  // namespace fftbench
