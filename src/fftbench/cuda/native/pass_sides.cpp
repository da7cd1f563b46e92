#include "cuda/native/pass_sides.h"

#include <span>

#include "plan/gpu_limits.h"

namespace fftbench {
namespace {

using namespace kernels::gpu;

static_assert(static_cast<int>(Action::forward) == forward_action &&
              static_cast<int>(Action::inverse) == inverse_action &&
              static_cast<int>(Action::convolve) == convolve_action &&
              static_cast<int>(Action::poisson) == poisson_action);

Index stride_bytes(const View& view, int dim) { return view.strides[dim] * view.element.bytes(); }

// Whether the reals 2j and 2j + 1 of every line can move as one complex value.
bool moves_in_pairs(const KernelPass& pass, const std::vector<View>& pieces) {
  if (pieces.size() > 1) return false;
  const View& view = pieces.front();
  const Index pair_bytes = 2 * view.element.bytes();
  bool pairs =
      view.strides[pass.dim] == 1 && view.box.extent(pass.dim) % 2 == 0 && view.offset % pair_bytes == 0;
  for (const int d : pass.line_dims) pairs = pairs && (view.box.extent(d) == 1 || view.strides[d] % 2 == 0);
  return pairs;
}

// `reach` is the number of elements that the kernel asks the side for.
Side describe_side(const KernelPass& pass, const std::vector<View>& pieces, Index reach) {
  const View& first = pieces.front();
  Side side{};
  side.complex = first.element.complex;
  for (const View& piece : pieces) side.count = std::max<Long>(side.count, piece.box.hi[pass.dim]);
  side.ends_early = side.count < reach;
  side.in_pieces = pieces.size() > 1;
  side.step = side.in_pieces != 0 ? 0 : stride_bytes(first, pass.dim);
  for (int i = 0; i < 3; i++) {
    const int d = pass.line_dims[i];
    if (first.box.extent(d) == 1) continue;
    const auto differs = [&](const View& piece) { return piece.strides[d] != first.strides[d]; };
    side.strides[i] = std::ranges::any_of(pieces, differs) ? varying_stride : stride_bytes(first, d);
  }
  if (pass.spec.tile.halved != 0 && !first.element.complex && moves_in_pairs(pass, pieces)) {
    side.complex = 1;
    side.count /= 2;
    side.step *= 2;
  }
  return side;
}

// Where the target's rows are padded to whole cache lines, a few idle lanes make every store aligned.
Index lanes_per_row(const KernelPass& pass) {
  const std::vector<View>& target = pass.sides[target_side];
  const Index extent = target.front().box.extent(pass.line_dims[2]);
  if (pass.spec.tile.across == 0 || pass.line_dims[2] != inner_dim) return extent;
  for (const Index bytes : {gpu_cache_line_bytes, Index{32}}) {
    const Index padded = round_up(extent, bytes / target.front().element.bytes());
    const auto aligned = [&](const View& view) { return rows_aligned(view, bytes); };
    if (8 * padded <= 9 * extent && std::ranges::all_of(target, aligned)) return padded;
  }
  return extent;
}

void add_maps(KernelPass& pass, const Pass& along, Action action) {
  Tiling& tile = pass.spec.tile;
  for (const bool inverse : {false, true}) {
    if (action == (inverse ? Action::forward : Action::inverse)) continue;
    LineMaps maps = line_maps(along, inverse);
    pass.maps.push_back(std::move(maps.before));
    pass.maps.push_back(std::move(maps.after));
  }
  for (std::size_t m = 0; m < pass.maps.size(); m++) {
    tile.map_terms[m] = term_count(pass.maps[m]);
    tile.map_sizes[m] = static_cast<int>(pass.maps[m].size());
  }
  if (action == Action::inverse) tile.action = forward_action;
  pass.spec.sides[source_side].ends_early = std::ranges::any_of(
      pass.maps.front(), [&](const auto& terms) { return !terms[tile.map_terms[0] - 1].exists(); });
  pass.spec.sides[target_side].ends_early = 0;
}

// A real kind takes two real lines as one complex one, where they may share their rounding errors.
void pair_real_lines(KernelPass& pass, const Transform& step) {
  Lines& lines = pass.spec.lines;
  const int across = pass.line_dims[2];
  const bool are_coupled =
      step.passes.size() > 1 || step.lines_are_coupled || (step.columns_are_coupled && across > pass.dim);
  const auto can_pair = [](const Side& side) {
    return side.complex == 0 && side.strides[2] != varying_stride;
  };
  if (!are_coupled || step.action > Action::inverse || lines.extents[2] % 2 != 0 ||
      !std::ranges::all_of(std::span(pass.spec.sides).first(2), can_pair)) {
    return;
  }
  lines.row = lines.extents[2] /= 2;
  lines.count = lines.per_group = lines.extents[0] * lines.extents[1] * lines.row;
  for (const int s : {source_side, target_side}) {
    Side& side = pass.spec.sides[s];
    const auto is_aligned = [&](const View& view) {
      return rows_aligned(view, 2 * bytes_of(view.element.scalar));
    };
    side.complex = across == inner_dim && std::ranges::all_of(pass.sides[s], is_aligned);
    side.twin = side.complex != 0 ? 0 : side.strides[2];
    side.strides[2] *= 2;
  }
}

}  // namespace

bool rows_aligned(const View& view, Index bytes) {
  bool aligned = view.offset % bytes == 0;
  for (int d = 0; d < inner_dim; d++) {
    aligned = aligned && (view.box.extent(d) == 1 || stride_bytes(view, d) % bytes == 0);
  }
  return aligned;
}

void describe_pass(KernelPass& pass, const Pass& along, const Transform& step) {
  const Box& box = pass.sides[source_side].front().box;
  Tiling& tile = pass.spec.tile;
  tile.action = static_cast<int>(step.action);
  tile.halved = along.real && along.length % 2 == 0;
  tile.odd_real = along.real && along.length % 2 != 0;
  tile.length = static_cast<int>(tile.halved != 0 ? along.length / 2 : along.fft_length());
  tile.differentiates = along.differentiates;
  tile.conjugates = step.conjugates_factor;
  pass.waves = step.waves;
  tile.scaled = pass.scale != 1;
  for (int d = pass.dim + 1; d < dims; d++) tile.across |= int{box.extent(d) > 1};

  Lines& lines = pass.spec.lines;
  for (int i = 0; i < 3; i++) lines.extents[i] = box.extent(pass.line_dims[i]);
  lines.row = lanes_per_row(pass);
  lines.count = lines.per_group = lines.extents[0] * lines.extents[1] * lines.row;

  for (const int s : {source_side, target_side, factor_side}) {
    if (pass.sides[s].empty()) continue;
    const bool holds_half = tile.halved != 0 && pass.sides[s].front().element.complex;
    pass.spec.sides[s] = describe_side(pass, pass.sides[s], holds_half ? along.bins() : along.length);
  }
  if (along.is_mapped()) {
    add_maps(pass, along, step.action);
    pair_real_lines(pass, step);
  }
  if (!pass.sides[factor_side].empty()) {
    Side& factor = pass.spec.sides[factor_side];
    factor.streaming = 1;
    for (int i = 0; i < 3; i++) factor.streaming &= Long{lines.extents[i] == 1 || factor.strides[i] != 0};
  }
}

}  // namespace fftbench
