#include "cpu/sweeps/sweep_work.h"

#include <bit>

#include "cpu/caches.h"
#include "cpu/instruction_set.h"
#include "plan/cpu_limits.h"

namespace fftbench {
namespace {

using Kind = ItemShape::Kind;

// Lines or planes that follow each other at one distance in every view.
struct Run {
  int dim = 0;  // The innermost along which they do.
  Index count = 1;
};

Run even_run(const Lines& lines) {
  const Box& starts = lines.starts;
  Run run{inner_dim};
  while (run.dim > 0 && starts.extent(run.dim) == 1) run.dim--;
  for (int d = run.dim; d >= 0; d--) {
    const auto follows = [&](const View& view) {
      return view.strides[d] == run.count * view.strides[run.dim];
    };
    if (starts.extent(d) > 1 && !std::ranges::all_of(lines.views, follows)) break;
    run.count *= starts.extent(d);
  }
  return run;
}

// An item is shape.count lines or planes of a run, and the last of a run has what is left.
class SweepWork final : public Work {
 public:
  SweepWork(Lines lines, ItemShape shape, SweepPrograms& programs)
      : lines_(std::move(lines)),
        kernels_(sweep_kernels(lines_.precision)),
        size_(shape.count),
        streams_(shape.streams),
        fetches_(shape.fetches),
        fetches_target_(shape.fetches && shape.fetches_target) {
    const bool lanes_are_rows = shape.kind == Kind::rows || shape.kind == Kind::planes;
    row_dim_ = shape.kind == Kind::rows ? even_run(lines_).dim : shape.last.dim;
    lane_dim_ = even_run(lines_).dim;
    run_ = lanes_are_rows ? even_run(lines_).count : shape.kind == Kind::strip ? lines_.adjacent : 1;
    // A strip must fill a tile.
    items_in_run_ = (run_ - (shape.kind == Kind::strip ? kernels_.lanes : 1)) / size_ + 1;
    for (Variant& variant : variants_) {
      variant.program = &programs.of(shape);
      variant.planes = shape.kind == Kind::planes ? shape.count : 1;
      layout_.bytes = std::max(layout_.bytes, variant.program->scratch.bytes);
      shape.count = run_ - (items_in_run_ - 1) * size_;
    }
    across_ = layout_.take(
        lines_.action == Action::poisson ? (size_ + kernels_.lanes) * bytes_of(lines_.precision) : 0);
    for (const simd::Place place :
         {simd::in_source, simd::in_target, simd::in_next_source, simd::in_next_target}) {
      if (is_used(place) && !pieces_agree(blocks(place)))
        own_offsets_[place] =
            layout_.take(Index{sizeof(Index)} * std::max(std::ssize(rows(variants_[0], place)),
                                                         std::ssize(rows(variants_[1], place))));
    }
  }

  Index item_count() const override { return lines_.starts.count() / run_ * items_in_run_; }
  Index scratch_bytes() const override { return layout_.bytes; }

  bool keeps_members_apart() const override {
    const Index in_member = lines_.starts.count() / lines_.starts.extent(batch_dim);
    return run_ <= in_member || in_member % size_ == 0;
  }

  // Only the distances between pieces can change.
  void bind(const Memory& memory) override {
    lines_.bind(memory);
    for (Variant& variant : variants_) {
      for (const simd::Place place : {simd::in_source, simd::in_target, simd::in_factor}) {
        if (blocks(place).size() > 1 || (blocks(place).size() == 1 && variant.offsets[place].empty())) {
          variant.offsets[place].resize(rows(variant, place).size());
          find_rows(variant, place, lines_.starts.lo, variant.offsets[place].data());
        }
      }
    }
  }

  void run(Index item, std::byte* scratch) const override {
    const Variant& variant = variants_[(item + 1) % items_in_run_ == 0 ? 1 : 0];
    const Coord start = start_of(item);
    simd::Bench bench{.scale = lines_.scale, .conjugates = lines_.conjugates, .across = scratch + across_};
    bench.places[simd::in_scratch] = {scratch, variant.program->rows[simd::in_scratch].data()};
    const Coord next = fetches_ && item + 1 < item_count() ? start_of(item + 1) : start;
    for (const simd::Place place : {simd::in_source, simd::in_target, simd::in_factor, simd::in_next_source,
                                    simd::in_next_target, simd::in_next_factor}) {
      if (!is_used(place)) continue;
      const Coord& at = place > simd::in_scratch ? next : start;
      bench.places[place] = {blocks(place).front().at(at), variant.offsets[list_of(place)].data()};
      if (!own_offsets_[place]) continue;
      auto* const offsets = reinterpret_cast<Index*>(scratch + *own_offsets_[place]);
      find_rows(variant, place, at, offsets);
      bench.places[place].offsets = offsets;
    }
    if (lines_.action == Action::poisson) {
      const Index width = &variant == &variants_[0] ? size_ : run_ - (items_in_run_ - 1) * size_;
      lines_.precision == Scalar::float32
          ? find_wave_numbers(start, width, reinterpret_cast<float*>(scratch + across_))
          : find_wave_numbers(start, width, reinterpret_cast<double*>(scratch + across_));
    }
    for (const simd::Sweep& sweep : variant.program->sweeps) sweep.kernel(sweep, bench);
    if (streams_) kernels_.drain();
  }

 private:
  struct Variant {
    const SweepProgram* program = nullptr;
    Index planes = 1;
    std::array<std::vector<Index>, simd::in_scratch> offsets;  // Of its rows, from the first piece's start.
  };

  static simd::Place list_of(simd::Place place) {
    return static_cast<simd::Place>(place % simd::in_next_source);
  }
  static const std::vector<Index>& rows(const Variant& variant, simd::Place place) {
    return variant.program->rows[list_of(place)];
  }

  std::span<const HostBlock> blocks(simd::Place place) const {
    if (list_of(place) == simd::in_factor)
      return {lines_.factor ? &*lines_.factor : nullptr, lines_.factor ? 1U : 0U};
    return list_of(place) == simd::in_target ? lines_.target : lines_.source;
  }

  bool is_used(simd::Place place) const {
    return !blocks(place).empty() &&
           (place < simd::in_scratch || (place == simd::in_next_target ? fetches_target_ : fetches_));
  }

  // Whether they are as far apart in one item as in the next.
  bool pieces_agree(std::span<const HostBlock> pieces) const {
    for (int d = 0; d < dims; d++) {
      const auto differs = [&](const HostBlock& piece) {
        return piece.strides[d] != pieces.front().strides[d];
      };
      if (lines_.starts.extent(d) > 1 && std::ranges::any_of(pieces, differs)) return false;
    }
    return true;
  }

  Coord start_of(Index item) const {
    return index_at(lines_.starts, item / items_in_run_ * run_ + item % items_in_run_ * size_);
  }

  void find_rows(const Variant& variant, simd::Place place, const Coord& start, Index* offsets) const {
    const std::span<const HostBlock> pieces = blocks(place);
    const std::vector<Index>& indices = rows(variant, place);
    const std::byte* const base = pieces.front().at(start);
    const std::vector<int>& ascending = variant.program->ascending[list_of(place)];
    auto entry = ascending.begin();
    for (const HostBlock& piece : pieces) {
      const Index pitch = piece.strides[row_dim_] * piece.element.bytes();
      const Index origin = piece.at(start) - base;
      const Index plane_pitch = piece.strides[lane_dim_] * piece.element.bytes();
      const bool is_last = &piece == &pieces.back();
      for (;
           entry != ascending.end() && (is_last || indices[*entry] < piece.box.hi[row_dim_] * variant.planes);
           ++entry) {
        const Index index = indices[*entry];
        offsets[*entry] = origin + (variant.planes == 1 ? index * pitch
                                                        : index / variant.planes * pitch +
                                                              index % variant.planes * plane_pitch);
      }
    }
  }

  template <class Real>
  void find_wave_numbers(Coord line, Index width, Real* across) const {
    const Index lanes = kernels_.lanes;
    std::array<Real, simd::most_lanes> tile{};
    for (Index first = 0; first < width; first += lanes) {
      // The last tile overlaps the one before.
      const Index fresh = std::min(lanes, width - first);
      std::shift_left(tile.begin(), tile.begin() + lanes, fresh);
      for (Index column = lanes - fresh; column < lanes; column++) {
        tile[column] = static_cast<Real>(lines_.wave_number_across(line));
        for (int d = inner_dim; d > 0 && ++line[d] == lines_.starts.hi[d]; d--) line[d] = lines_.starts.lo[d];
      }
      for (Index lane = 0; lane < lanes; lane++) across[first + lane] = tile[kernels_.column_of_lane[lane]];
    }
  }

  Lines lines_;
  const simd::SweepKernels& kernels_;
  Index size_;
  bool streams_;
  bool fetches_;
  bool fetches_target_;
  int row_dim_ = 0;
  int lane_dim_ = 0;  // Along which planes follow each other.
  Index run_ = 1;
  Index items_in_run_ = 1;
  std::array<Variant, 2> variants_;  // For the last item of a run, the second.
  ScratchLayout layout_;
  Index across_ = 0;
  std::array<std::optional<Index>, simd::place_count>
      own_offsets_;  // In scratch, where each item needs its own.
};

// Whether each side has all of every line, in the step's precision, and pieces only along the last pass.
bool is_whole(const Lines& lines, const std::vector<HostBlock>& side) {
  const auto size = [&](const Pass& pass) { return side.back().element.complex ? pass.bins() : pass.length; };
  const Pass& first = lines.passes.front();
  const Pass& last = lines.passes.back();
  return side.front().element.scalar == lines.precision && side.back().box.hi[last.dim] == size(last) &&
         (first.dim != inner_dim || side.front().box.extent(inner_dim) == size(first));
}

bool can_sweep(const Lines& lines, const simd::SweepKernels& kernels) {
  const auto suits = [&](const Pass& pass) {
    const Index length = pass.real ? pass.length / 2 : pass.length;
    return pass.is_plain() && (!pass.real || (pass.dim == inner_dim && pass.length % 2 == 0)) &&
           (length > 1 || pass.real) && is_smooth(length) &&
           length * 2 * kernels.vector_bytes <= Index{1} << 20;
  };
  return std::ranges::all_of(lines.passes, suits) && is_whole(lines, lines.source) &&
         is_whole(lines, lines.target);
}

// Memory is slow in short runs. So a panel that can't have long ones within the L2 cache outgrows it.
Index strip_bytes(const ItemShape& shape) {
  constexpr Index widest = 2048;
  constexpr Index shortest_run = 1024;
  constexpr Index largest_panel = Index{4} << 20;
  const Index length = shape.last.length;
  if (!shape.fetches) return std::clamp<Index>(l1_cache_bytes() / 2 / length, simd::fetch_bytes, widest);
  const Index fitting = l2_cache_bytes() / 4 / length;
  return std::min(fitting >= shortest_run ? fitting : largest_panel / length, widest);
}

void add_strips(const Lines& lines, ItemShape shape, std::vector<ItemShape>& shapes) {
  const bool filters = lines.action == Action::convolve || lines.action == Action::poisson;
  if (lines.adjacent < shape.lanes ||
      (lines.factor && !(lines.factor_varies() && lines.factor->element.complex)) ||
      (filters && shape.last.length < 8))
    return;
  shape.kind = Kind::strip;
  for (Index i = 0; i < shape.last.length && lines.action == Action::poisson; i++)
    shape.squares.push_back(lines.waves[lines.dim].squared(i));
  const Index usual = std::bit_floor<std::size_t>(strip_bytes(shape)) / (2 * bytes_of(lines.precision));
  for (const Index width : {usual, 2 * usual, usual / 2}) {
    shape.count = std::max<Index>(width, shape.lanes);
    if (lines.adjacent < shape.count + shape.lanes) shape.count = lines.adjacent;
    if (std::ranges::count(shapes, shape) == 0) shapes.push_back(shape);
  }
}

void add_planes(const Lines& lines, ItemShape shape, std::vector<ItemShape>& shapes) {
  const Index lanes = shape.lanes;
  const Index bins = shape.first.bins();
  const Index rows = shape.last.length;
  const auto used = [&](Index count) {
    return static_cast<double>(count) / static_cast<double>(round_up(count, lanes));
  };
  const bool by_rows = bins >= lanes;
  if (by_rows) {
    shape.kind = Kind::plane;
    shapes.push_back(shape);
  }

  const Index planes = even_run(lines).count;
  const Index panel_bytes = bins * rows * lanes * 2 * bytes_of(lines.precision);
  if (panel_bytes > (by_rows ? l2_cache_bytes() : Index{17} << 20)) return;
  for (const int side : {0, 1}) {
    for (const HostBlock& block : side == 0 ? lines.source : lines.target) {
      const int dim = shape.last.dim;
      shape.runs[side].push_back({block.box.hi[dim], block.strides[dim] * block.element.bytes()});
      const bool is_dense = block.strides[dim] == block.box.extent(inner_dim);
      if (block.box.extent(inner_dim) * block.element.components() * (is_dense ? block.box.extent(dim) : 1) <
          lanes)
        return;
      if (block.strides[dim] > 2 * block.box.extent(inner_dim)) shape.fetches = false;
    }
  }
  shape.kind = Kind::planes;
  shape.count = std::min(lanes, planes);
  shape.fetches_target = shape.fetches_target || shape.streams;
  shape.streams = false;
  const double slowness = panel_bytes <= l1_cache_bytes()       ? 0.8
                          : panel_bytes <= l2_cache_bytes() / 2 ? 1
                                                                : 1.15;
  const bool is_better = used(planes) > (used(bins) + used(rows)) / 2 * slowness;
  if (by_rows || used(planes) > 0.5) shapes.insert(is_better ? shapes.begin() : shapes.end(), shape);
}

void add_rows(const Lines& lines, ItemShape shape, std::vector<ItemShape>& shapes) {
  const Index rows = even_run(lines).count;
  const Index scalars = shape.first.real ? shape.first.length : 2 * shape.first.length;
  if (lines.action > Action::inverse || scalars < shape.lanes || rows < shape.lanes) return;
  shape.kind = Kind::rows;
  shape.count = std::min(
      rows, round_up(ceil_div(2 * l1_cache_bytes(), scalars * bytes_of(lines.precision)), shape.lanes));
  shapes.push_back(shape);
}

}  // namespace

const SweepProgram& SweepPrograms::of(const ItemShape& shape) {
  const auto [entry, is_new] = programs_.try_emplace(shape);
  if (is_new) write_program(shape, entry->second);
  return entry->second;
}

Index SweepPrograms::bytes() const {
  Index total = 0;
  for (const auto& [shape, program] : programs_) total += program.bytes();
  return total;
}

std::vector<ItemShape> sweep_shapes(const Lines& lines) {
  const simd::SweepKernels& kernels = sweep_kernels(lines.precision);
  std::vector<ItemShape> shapes;
  if (!can_sweep(lines, kernels)) return shapes;
  ItemShape shape{.action = lines.action,
                  .precision = lines.precision,
                  .lanes = kernels.lanes,
                  .first = lines.passes.front(),
                  .last = lines.passes.back(),
                  .scale = lines.scale};
  Index bytes = 0;
  for (const View& view : lines.views) bytes += view.bytes();
  shape.fetches = bytes > 2 * l2_cache_bytes();
  // The cache lines at the ends of a row can't be streamed.
  constexpr Index shortest_streamed_row = 768;
  const HostBlock& target = lines.target.front();
  const Index row = lines.dim == inner_dim ? target.box.extent(inner_dim) : lines.adjacent;
  shape.streams = lines.streams && row * target.element.bytes() >= shortest_streamed_row;
  shape.fetches_target =
      !shape.streams && lines.views.front().buffer != lines.views[lines.source.size()].buffer;
  (lines.passes.size() == 2 ? add_planes
   : lines.dim == inner_dim ? add_rows
                            : add_strips)(lines, shape, shapes);
  // Plain stores overlap with the arithmetic, which wins where that is slow.
  if (!shapes.empty() && shapes.front().streams) {
    ItemShape plain = shapes.front();
    plain.streams = false;
    plain.fetches_target = true;
    shapes.push_back(std::move(plain));
  }
  return shapes;
}

std::unique_ptr<Work> make_sweep_work(Lines lines, const ItemShape& shape, SweepPrograms& programs) {
  return std::make_unique<SweepWork>(std::move(lines), shape, programs);
}

}  // namespace fftbench
