#include "gpu/steps/sample_steps.h"

#include <fmt/core.h>

#include <random>

namespace fftbench::testing {
namespace {

// Hands out views one behind the other.
class Arena {
 public:
  explicit Arena(unsigned seed) : random_(seed) {}

  Index below(Index limit) { return static_cast<Index>(random_() % limit); }
  bool one_in(int chances) { return below(chances) == 0; }
  Index among(std::initializer_list<Index> values) { return values.begin()[below(std::ssize(values))]; }

  View place(const Box& box, Element element, const Coord& stored, Index misalignment = 0) {
    const View view{0, 0, end_ + misalignment * element.bytes(), element, box, dense_strides(stored)};
    end_ = round_up(view.offset + product(stored) * element.bytes(), 256);
    return view;
  }

  // Dense, with rows padded to cache lines, or with gaps anywhere.
  View any_view(const Box& box, Element element) {
    Coord stored = box.extents();
    const Index style = below(4);
    if (style == 0) stored[3] = round_up(stored[3], 128 / element.bytes());
    for (int d = 1; d < dims && style == 1; d++) stored[d] += below(3);
    return place(box, element, stored, style == 1 ? below(3) : 0);
  }

  // With its dimensions in any order, and gaps between any elements.
  View scattered_view(const Box& box, Element element) {
    std::array<int, dims> order{0, 1, 2, 3};
    std::ranges::shuffle(order, random_);
    Coord strides{};
    Index size = 1 + below(2);
    for (const int d : order) {
      strides[d] = size;
      size = size * box.extent(d) + below(2);
    }
    View view = place(box, element, {1, 1, 1, size}, below(4));
    view.strides = strides;
    return view;
  }

  std::vector<View> any_pieces(const Box& box, Element element, int dim) {
    std::vector<View> pieces;
    for (Index first = 0; first < box.hi[dim]; first = pieces.back().box.hi[dim]) {
      const Index end = std::min(first + 1 + below(box.hi[dim]), box.hi[dim]);
      pieces.push_back(any_view(with_range(box, dim, first, end), element));
    }
    return pieces;
  }

 private:
  std::mt19937 random_;
  Index end_ = 256;
};

struct Ends {
  Box source;
  Box target;
  Element source_element;
  Element target_element;
  Box spectrum;
};

Ends ends_of(const Transform& step, Box field) {
  Box spectrum = field;
  for (const Pass& pass : step.passes) {
    field = with_range(field, pass.dim, 0, pass.length);
    spectrum = with_range(spectrum, pass.dim, 0, pass.bins());
  }
  const bool from_field = step.action != Action::inverse;
  const bool to_field = step.action != Action::forward;
  const bool real = step.passes.front().real;
  return {from_field ? field : spectrum,
          to_field ? field : spectrum,
          {step.precision, !real || !from_field},
          {step.precision, !real || !to_field},
          spectrum};
}

void set_waves(Transform& step, const Box& spectrum, Arena& arena) {
  for (int d = 1; d < dims; d++) step.waves[d].points = arena.one_in(4) ? 0 : spectrum.hi[d] + arena.below(4);
  step.waves[step.passes.front().dim].points = step.passes.front().length;
}

// Both sides in the same rows, which have room for the spectrum's.
void place_in_place(Transform& step, const Ends& ends, Arena& arena) {
  const Element complex{step.precision, true};
  const View rows = arena.any_view(ends.spectrum, complex);
  const auto view = [&](const Box& box, Element element) {
    View side{0, 0, rows.offset, element, box, rows.strides};
    for (int d = 0; d < inner_dim && !element.complex; d++) side.strides[d] *= 2;
    return side;
  };
  step.source = {view(ends.source, ends.source_element)};
  step.target = {view(ends.target, ends.target_element)};
  step.may_overwrite_source = true;
  // Or with dense real rows, so that only each plane as a whole overwrites itself.
  View& field = (step.action == Action::inverse ? step.target : step.source).front();
  if (step.passes.size() == 2 && step.passes[1].dim == 2 && arena.one_in(3))
    field.strides[2] = field.box.extent(3);
}

std::vector<Pass> random_passes(Engine engine, int count, Arena& arena) {
  const auto length = [&] {
    if (engine == Engine::vendor) return arena.among({1, 2, 3, 4, 6, 8, 11, 13, 16, 22});
    if (count > 1) return arena.among({1, 2, 3, 4, 6, 7, 8, 12, 15, 16, 20, 32, 42, 64});
    return arena.among(
        {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 16, 18, 21, 30, 32, 35, 50, 64, 90, 128, 135, 140, 256, 686});
  };
  std::vector<Pass> passes{
      {count > 1 ? inner_dim : 1 + static_cast<int>(arena.below(3)), length(), !arena.one_in(3)}};
  if (count > 1) passes.push_back({count == 2 && arena.one_in(3) ? 1 : 2, length()});
  if (count > 2) passes.push_back({1, length()});
  return passes;
}

Box random_box(Arena& arena) {
  Box box;
  for (int d = 0; d < dims; d++) {
    box.lo[d] = arena.one_in(2) ? 0 : arena.below(5);
    box.hi[d] =
        box.lo[d] + (d == 0 ? arena.among({1, 1, 2}) : arena.among({1, 2, 3, 4, 5, 9, d == 3 ? 31 : 6}));
  }
  return box;
}

}  // namespace

Transform dense_step(Action action, Scalar precision, const std::vector<Pass>& passes, Coord extents,
                     Engine engine) {
  Arena arena(0);
  Transform step{action, engine, precision, passes};
  const Ends ends = ends_of(step, whole(extents));
  step.source = {arena.place(ends.source, ends.source_element, ends.source.extents())};
  step.target = {arena.place(ends.target, ends.target_element, ends.target.extents())};
  step.may_overwrite_source = action == Action::inverse;
  if (action == Action::convolve)
    step.factor = arena.place(ends.spectrum, {precision, true}, ends.spectrum.extents());
  if (action == Action::poisson) set_waves(step, ends.spectrum, arena);
  return step;
}

Transform random_transform(Engine engine, int passes, unsigned seed) {
  Arena arena(seed);
  Transform step{static_cast<Action>(arena.below(passes == 1 ? 4 : 2)), engine,
                 arena.one_in(2) ? Scalar::float32 : Scalar::float64, random_passes(engine, passes, arena)};
  step.scale = arena.one_in(2) ? 1 : 0.375;
  step.may_overwrite_source = arena.one_in(2);
  Ends ends = ends_of(step, random_box(arena));
  for (const Pass& pass : step.passes) {
    for (Box* box : {&ends.source, &ends.target}) {
      if (arena.one_in(6)) box->hi[pass.dim] = 1 + arena.below(box->hi[pass.dim]);
    }
  }
  const Pass& first = step.passes.front();
  if (arena.one_in(4) && (!first.real || first.dim == inner_dim)) {
    place_in_place(step, ends, arena);
  } else {
    const auto side = [&](const Box& box, Element element) {
      if (passes == 1 && arena.one_in(3)) return arena.any_pieces(box, element, first.dim);
      return std::vector{arena.any_view(box, element)};
    };
    step.source = side(ends.source, ends.source_element);
    step.target = side(ends.target, ends.target_element);
  }
  if (step.action == Action::poisson) set_waves(step, ends.spectrum, arena);
  if (step.action == Action::convolve) {
    step.factor = arena.any_view(ends.spectrum, {step.precision, true});
    for (int d = 0; d < dims; d++) step.factor->strides[d] *= d != first.dim && arena.one_in(3) ? 0 : 1;
  }
  step.conjugates_factor = arena.one_in(2);
  // A derivative needs all the bins of its line.
  const bool ends_in_field = step.action == Action::poisson || step.action == Action::inverse;
  Pass& last = step.passes.back();
  if (ends_in_field && arena.one_in(3) &&
      (step.action == Action::poisson || step.source.back().box.hi[last.dim] == last.bins())) {
    last.differentiates = true;
    step.waves[last.dim].points = last.length;
  }
  return step;
}

Step random_copy_or_clear(unsigned seed) {
  Arena arena(seed);
  const Element element{arena.one_in(2) ? Scalar::float32 : Scalar::float64, arena.one_in(2)};
  const auto view = [&](const Box& box) {
    return arena.one_in(2) ? arena.any_view(box, element) : arena.scattered_view(box, element);
  };
  const Box box = random_box(arena);
  const View target = view(box);
  if (arena.one_in(4)) return {"clear", Clear{target}};
  const View source = arena.one_in(5) ? target : view(whole(box.extents()));
  return {"copy", Copy{source, target, arena.one_in(2) ? 1 : 0.375}};
}

std::vector<Index> smooth_lengths(Index limit) {
  std::vector<Index> lengths;
  for (Index length = 1; length <= limit; length++) {
    Index rest = length;
    for (const Index factor : {7, 5, 3, 2}) {
      while (rest % factor == 0) rest /= factor;
    }
    if (rest == 1) lengths.push_back(length);
  }
  return lengths;
}

std::string describe(const Transform& step) {
  std::string text =
      fmt::format("action {}, {} bytes", static_cast<int>(step.action), bytes_of(step.precision));
  for (const Pass& pass : step.passes) {
    text += fmt::format(", {} {} along {}", pass.real ? "real" : "complex", pass.length, pass.dim);
  }
  return text + fmt::format(", {} to {} pieces", step.source.size(), step.target.size());
}

}  // namespace fftbench::testing
