#include "cuda/native/native_plan.h"

#include <fmt/core.h>

#include <climits>
#include <cmath>

#include "cuda/native/pass_sides.h"
#include "cuda/native/tables.h"
#include "cuda/native/tiling.h"
#include "plan/gpu_limits.h"
#include "support/error.h"

namespace fftbench {
namespace {

using namespace kernels::gpu;

constexpr Index group_bytes = 512 << 10;  // Small planes go together, so that their tiles are full.
constexpr int turns_per_block = 16;

int checked_count(Index count) {
  if (count > INT_MAX / 2) {
    throw MachineError(
        fmt::format("a GPU step has {} tiles, too many for one launch; use more ranks", count));
  }
  return static_cast<int>(count);
}

// With two passes, the other one's dimension comes last, so that the first two count planes.
std::array<int, 3> line_dims_of(int dim, int last) {
  std::array<int, 3> line_dims{};
  int count = 0;
  for (int d = 0; d < dims; d++) {
    if (d != dim && d != last) line_dims[count++] = d;
  }
  line_dims[2] = last;
  return line_dims;
}

KernelPass single_pass(const Transform& step) {
  const Pass& along = step.passes.front();
  const int last = along.dim == inner_dim ? inner_dim - 1 : inner_dim;
  KernelPass pass{{}, along.dim, line_dims_of(along.dim, last), {step.source, step.target}, step.scale};
  if (step.action == Action::convolve) pass.sides[factor_side] = {*step.factor};
  describe_pass(pass, along, step);
  return pass;
}

// Its strides from plane to plane are set apart, in the spec.
View ring_view(const Transform& step, const PlaneRing& ring) {
  View view{scratch_buffer,    0,           0, {step.precision, is_complex_between_passes(step)},
            between_box(step), {0, 0, 0, 1}};
  view.strides[step.passes.back().dim] = ring.row_bytes / view.element.bytes();
  return view;
}

// Returns the planes in a group.
Index add_fused_passes(const Transform& step, NativeLaunch& launch) {
  const std::optional<View> side = between_view(step);
  const PlaneRing ring = plane_ring(step);
  const View between = side ? *side : ring_view(step, ring);
  const std::vector<Pass> order = passes_in_order(step);
  launch.passes = {
      {{}, order[0].dim, line_dims_of(order[0].dim, order[1].dim), {step.source, {between}}, 1},
      {{}, order[1].dim, line_dims_of(order[1].dim, order[0].dim), {{{between}, step.target}}, step.scale}};
  for (int i = 0; i < 2; i++) describe_pass(launch.passes[i], order[i], step);
  PassSpec& first = launch.passes[0].spec;
  PassSpec& second = launch.passes[1].spec;

  const Index planes = first.lines.extents[0] * first.lines.extents[1];
  const Index most = side ? planes : std::max<Index>(ring.planes / 4, 1);
  const Index group = std::min(ceil_div(group_bytes, ring.plane_bytes), most);
  first.lines.per_group = group * first.lines.row;
  second.lines.per_group = group * second.lines.row;
  launch.schedule.groups = checked_count(ceil_div(planes, group));

  first.sides[source_side].streaming = !views_overlap(step.source.front(), between);
  second.sides[target_side].streaming = 1;
  if (!side) {
    launch.schedule.ring_groups = static_cast<int>(ring.planes / group);
    for (Side* end : {&first.sides[target_side], &second.sides[source_side]}) {
      end->ring_planes = launch.schedule.ring_groups * group;
      end->strides[1] = ring.plane_bytes;
    }
  } else if (order[1].dim == inner_dim && !order[1].is_mapped() &&
             !views_overlap(between, step.target.front()) && rows_aligned(between, gpu_cache_line_bytes)) {
    second.sides[source_side].dead_lines =
        between.box.extent(inner_dim) * between.element.bytes() / gpu_cache_line_bytes;
  }
  return group;
}

// The second pass should reach a group just as the first has finished it. That is when about as many tickets
// have been drawn as blocks are resident; any later, and L2 must hold more planes. Returns that lag, and then
// a shorter one and two longer ones.
std::vector<int> likely_lags(const Schedule& schedule, int resident, Index bytes_per_group,
                             const GpuTraits& traits) {
  const Index groups_in_cache = traits.cache_bytes / 4 / bytes_per_group;
  const double expected = std::min(0.9 * resident / (schedule.first_tiles + schedule.second_tiles),
                                   static_cast<double>(groups_in_cache));
  const int longest =
      std::min(schedule.groups, schedule.ring_groups != 0 ? schedule.ring_groups / 2 : INT_MAX);
  std::vector<int> lags;
  for (const double lag : {expected, 0.65 * expected, 1.5 * expected + 1, 2.2 * expected + 1}) {
    const int rounded = std::max(std::min(static_cast<int>(std::lround(lag)), longest), 1);
    if (std::ranges::find(lags, rounded) == lags.end()) lags.push_back(rounded);
  }
  return lags;
}

// Returns the lags that the schedule allows.
std::vector<int> schedule_planes(NativeLaunch& launch, Index bytes_per_group, const GpuTraits& traits) {
  Schedule& schedule = launch.schedule;
  const auto tiles = [](const PassSpec& spec) {
    return checked_count(ceil_div(spec.lines.per_group, spec.tile.lanes));
  };
  schedule.first_tiles = tiles(launch.passes[0].spec);
  schedule.second_tiles = tiles(launch.passes[1].spec);
  const int resident = traits.multiprocessors * launch.blocks_per_multiprocessor;
  std::vector<int> lags = likely_lags(schedule, resident, bytes_per_group, traits);

  // The spare blocks keep every multiprocessor busy to the end, however many have used up their turns.
  const int tickets = checked_count(Index{schedule.groups + std::ranges::max(lags)} *
                                    (schedule.first_tiles + schedule.second_tiles));
  schedule.turns = tickets > 4 * resident ? turns_per_block : 1;
  schedule.blocks = static_cast<int>(std::min<Index>(ceil_div(tickets, schedule.turns) + resident, tickets));
  schedule.mailbox = launch.shared_bytes / static_cast<int>(sizeof(int));
  launch.shared_bytes += mailbox_bytes;
  launch.blocks = schedule.blocks;
  launch.counters = checked_count(group_counters + Index{2} * schedule.groups);
  return lags;
}

NativeLaunch with_shape(NativeLaunch launch, const BlockShape& shape, int value_bytes) {
  for (std::size_t i = 0; i < launch.passes.size(); i++) {
    PassSpec& spec = launch.passes[i].spec;
    spec.tile = shape.tiles[i];
    place_twiddles(spec.tile, value_bytes);
    spec.lines.whole = spec.lines.row == spec.lines.extents[2] &&
                       spec.lines.per_group % spec.tile.lanes == 0 && spec.lines.count % spec.tile.lanes == 0;
  }
  launch.threads = shape.tiles.front().threads;
  launch.blocks_per_multiprocessor = shape.blocks_per_multiprocessor;
  launch.shared_bytes = shape.shared_bytes;
  return launch;
}

}  // namespace

std::vector<NativeLaunch> plan_rivals(const Transform& step, const GpuTraits& traits, int kernels) {
  for (const Pass& pass : step.passes) {
    if (gpu_native_supports(pass, step.precision)) continue;
    throw InputError(
        fmt::format("the GPU's native engine has no length {}; set engine to \"auto\"", pass.length));
  }
  NativeLaunch common{step.precision};
  const bool fused = step.passes.size() == 2;
  const Index group_planes = fused ? add_fused_passes(step, common) : 0;
  if (!fused) common.passes = {single_pass(step)};

  const auto value_bytes = static_cast<int>(2 * bytes_of(step.precision));
  std::vector<TileRequest> requests;
  for (const KernelPass& pass : common.passes) {
    requests.push_back(
        {pass.spec.tile, value_bytes, pass.spec.lines.per_group, fused ? common.schedule.groups : 1});
  }
  std::vector<NativeLaunch> rivals;
  for (const BlockShape& shape : choose_block_shapes(requests, traits, kernels)) {
    NativeLaunch launch = with_shape(common, shape, value_bytes);
    if (fused) {
      for (const int lag : schedule_planes(launch, group_planes * plane_ring(step).plane_bytes, traits)) {
        rivals.emplace_back(launch).lag = lag;
      }
    } else {
      const PassSpec& spec = launch.passes.front().spec;
      rivals.emplace_back(launch).blocks = checked_count(ceil_div(spec.lines.count, spec.tile.lanes));
    }
  }
  return rivals;
}

NativeLaunch plan_native(const Transform& step, const GpuTraits& traits) {
  return plan_rivals(step, traits, 1).front();
}

KernelArguments constant_arguments(const NativeLaunch& launch, const StoreTable& store_table) {
  const auto stored = [&](const std::vector<std::byte>& table) {
    return const_cast<char*>(reinterpret_cast<const char*>(store_table(table)));
  };
  KernelArguments arguments{.lag = launch.lag};
  for (std::size_t i = 0; i < launch.passes.size(); i++) {
    const KernelPass& pass = launch.passes[i];
    PassArguments& bound = arguments.passes[i];
    bound.twiddles = stored(twiddle_table(pass.spec.tile, launch.precision));
    bound.scale = pass.scale;
    const Tiling& tile = pass.spec.tile;
    const Waves& along = pass.waves[pass.dim];
    const Box box = with_range(pass.sides[source_side].front().box, pass.dim, 0, along.points);
    for (int place = 0; place < dims && tile.action == poisson_action; place++) {
      const int d = place < 3 ? pass.line_dims[place] : pass.dim;
      if (pass.waves[d].points > 0)
        bound.squares[place] =
            stored(wave_table(pass.waves[d], &Waves::squared, box.lo[d], box.hi[d], launch.precision));
    }
    if (tile.differentiates != 0)
      bound.slopes = stored(
          wave_table(along, &Waves::slope, 0, along.points, launch.precision, tile.conjugates != 0 ? -1 : 1));
    // A term that is absent lies past the source's end, which costs no load.
    for (std::size_t m = 0; m < pass.maps.size(); m++)
      bound.maps[m] =
          stored(map_table(pass.maps[m], m == 0 ? pass.spec.sides[source_side].count : 0, launch.precision));
  }
  // Every launch leaves its counters at zero, so launches on one stream can share them like a table.
  if (launch.counters > 0) {
    arguments.counters =
        reinterpret_cast<int*>(stored(std::vector<std::byte>(launch.counters * sizeof(int))));
  }
  return arguments;
}

}  // namespace fftbench
