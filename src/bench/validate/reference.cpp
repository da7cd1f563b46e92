#include "bench/validate/reference.h"

#include <functional>
#include <numbers>
#include <tuple>

#include "bench/validate/line_transform.h"
#include "bench/validate/multiplier.h"
#include "bench/validate/reading.h"
#include "geometry/smooth.h"

namespace fftbench::validation {
namespace {

constexpr Index smallest_part = Index{1} << 14;  // Points per rank.
constexpr Index most_parts = 16;

// The smallest box around those that hold anything.
Box domain_of(const Boxes& boxes) {
  Box domain;
  for (const Box& box : boxes) {
    if (box.empty()) continue;
    if (domain.empty()) domain = box;
    for (int d = 0; d < dims; d++) {
      domain.lo[d] = std::min(domain.lo[d], box.lo[d]);
      domain.hi[d] = std::max(domain.hi[d], box.hi[d]);
    }
  }
  return domain;
}

bool lines_are_whole(const Boxes& boxes, const Box& domain, int dim) {
  return std::all_of(boxes.begin(), boxes.end(),
                     [&](const Box& box) { return box.empty() || box.extent(dim) == domain.extent(dim); });
}

// Multiplies each bin by factor(index) and by `scale`, and tallies all three unscaled.
template <class Wide, class Factor>
void filter(const Block<std::complex<Wide>>& spectrum, const Problem& problem, Wide scale, FilterTally& tally,
            Factor factor) {
  const int lead = lead_dim(problem);
  const Index length = transform_lengths(problem)[lead];
  const bool is_halved = halves_lead(problem);
  for_each_row(spectrum.box, [&](Coord at) {
    std::complex<Wide>* bin = spectrum.at(at);
    std::array<Wide, 3> energies{};
    std::array<Wide, 3> peaks{};
    Index count = 0;
    for (; at[inner_dim] < spectrum.box.hi[inner_dim]; at[inner_dim]++, bin++) {
      const auto gain = factor(at);
      const int weight = multiplicity(is_halved, length, at[lead]);
      const Wide field_square = squared(*bin);
      const Wide gain_square = squared(as_complex<Wide>(gain));
      energies[0] += weight * field_square;
      energies[1] += weight * gain_square;
      energies[2] += weight * field_square * gain_square;
      peaks[2] = std::max(peaks[2], field_square * gain_square);
      peaks[0] = std::max(peaks[0], field_square);
      peaks[1] = std::max(peaks[1], gain_square);
      count += weight;
      *bin *= gain * scale;
    }
    int which = 0;
    for (Tally* part : {&tally.field, &tally.factor, &tally.result}) {
      part->energy += energies[which];
      part->peak_squared = std::max<long double>(part->peak_squared, peaks[which++]);
      part->count += static_cast<double>(count);
    }
    report_progress();
  });
}

int dirichlet_walls(AxisKind kind) {
  if (kind == AxisKind::dst2) return 2;
  return kind == AxisKind::dct2 ? 0 : 1;
}

// The factor of a Poisson solve, of its derivative, or of the round trip that it stands for.
template <class Wide>
class AxisFactors {
 public:
  explicit AxisFactors(const ValidationSetup& setup)
      : derivative_dim_(setup.derivative_dim), only_cuts_(setup.problem.has_cutoff()) {
    const Problem& problem = setup.problem;
    for (const int dim : problem.axes) {
      const Index n = problem.shape[dim];
      const bool is_periodic = problem.kinds[dim] == AxisKind::fft;
      const long double cell = static_cast<long double>(problem.sides[dim]) / n;
      for (Index i = 0; i < n; i++) {
        const Index index = is_periodic && 2 * i > n ? i - n : i;
        const long double half_periods =
            is_periodic ? 2 * index : i + dirichlet_walls(problem.kinds[dim]) / 2.0L;
        const long double angle = std::numbers::pi_v<long double> * half_periods / n;
        const long double k = (problem.second_order ? 2 * std::sin(angle / 2) : angle) / cell;
        terms_[dim].push_back(static_cast<Wide>(!only_cuts_                                         ? k * k
                                                : std::abs(index) > problem.cutoff[dim].value_or(n) ? 1
                                                                                                    : 0));
        if (dim == derivative_dim_) slopes_.push_back(static_cast<Wide>(2 * i == n ? 0 : angle / cell));
      }
    }
  }

  std::complex<Wide> operator()(const Coord& at) const {
    Wide sum = 0;
    for (int d = 1; d < dims; d++) sum += terms_[d].empty() ? 0 : terms_[d][at[d]];
    if (only_cuts_) return sum == 0 ? 1 : 0;
    const Wide factor = sum == 0 ? 0 : -1 / sum;
    if (!derivative_dim_) return factor;
    return {0, slopes_.empty() ? 0 : factor * slopes_[at[*derivative_dim_]]};
  }

 private:
  std::optional<int> derivative_dim_;
  bool only_cuts_;
  std::array<std::vector<Wide>, dims> terms_;
  std::vector<Wide> slopes_;
};

}  // namespace

int lead_dim(const Problem& problem) {
  const Coord shape = transform_lengths(problem);
  return *std::max_element(problem.axes.begin(), problem.axes.end(),
                           [&](int a, int b) { return std::pair(shape[a], a) < std::pair(shape[b], b); });
}

std::vector<int> other_axes(const Problem& problem, int dim) {
  std::vector<int> axes = problem.axes;
  std::erase(axes, dim);
  std::sort(axes.begin(), axes.end(), std::greater<>());
  return axes;
}

std::vector<int> splittable_dims(int dim, const std::vector<int>& later) {
  std::vector<int> splittable;
  for (int d = 0; d < dims; d++) {
    if (d != dim && std::find(later.begin(), later.end(), d) == later.end()) splittable.push_back(d);
  }
  splittable.insert(splittable.end(), later.rbegin(), later.rend());
  return splittable;
}

Coord transform_lengths(const Problem& problem) {
  if (!problem.is_padded()) return problem.shape;
  Coord lengths = problem.open ? problem.shape : output_shape(problem);
  for (const int dim : problem.axes) lengths[dim] = next_smooth((problem.open ? 2 : 1) * lengths[dim]);
  return lengths;
}

AxisTransform axis_along(const Problem& problem, int dim, Sign sign) {
  return {problem, dim, transform_lengths(problem)[dim], sign};
}

bool halves_lead(const Problem& problem) {
  return problem.real && problem.kinds[lead_dim(problem)] == AxisKind::fft;
}

Index lead_bins(const Problem& problem) {
  const Index length = transform_lengths(problem)[lead_dim(problem)];
  return halves_lead(problem) ? length / 2 + 1 : length;
}

int multiplicity(bool is_halved, Index length, Index bin) {
  return is_halved && bin != 0 && 2 * bin != length ? 2 : 1;
}

long double norm_factor(const Problem& problem) {
  const auto size = static_cast<long double>(period_size(problem));
  if (problem.norm == Norm::ortho) return 1 / std::sqrt(size);
  return problem.norm == Norm::forward ? 1 / size : 1;
}

template <class Real>
Reference<Real>::Reference(const ValidationSetup& setup, const Communicator& world, Boxes final_boxes)
    : setup_(setup),
      problem_(setup.problem),
      world_(world),
      final_boxes_(std::move(final_boxes)),
      lengths_(transform_lengths(setup.problem)) {
  if (problem_.open) world.together([&] { free_space_.emplace(setup); });
}

// All axes but one are transformed a part of the field at a time, so that the spectrum is held only once.
template <class Real>
auto Reference<Real>::spectrum() const -> Array {
  const int first = problem_.halved_dim().value_or(problem_.axes.back());
  const Box bins = whole(output_shape(problem_));
  std::vector<int> axes = other_axes(problem_, first);
  const auto transformed = [&](const Box& part) {
    return to_output(
        first_pass(setup_.input, part, first, axes, 0, bins.extent(first), norm_factor(problem_)), axes,
        Sign::forward);
  };
  const Index parts = std::min(product(problem_.shape) / world_.size() / smallest_part, most_parts);
  if (axes.empty() || parts < 2) return transformed(whole(problem_.shape));

  const auto wanted_whole = [&](int dim) { return lines_are_whole(final_boxes_, bins, dim); };
  const int last = *std::max_element(axes.begin(), axes.end(), [&](int a, int b) {
    return std::tuple(bins.extent(a) > 1, wanted_whole(a), -a) <
           std::tuple(bins.extent(b) > 1, wanted_whole(b), -b);
  });
  std::erase(axes, last);
  Array spectrum =
      make_array<Complex>(line_boxes(with_range(bins, last, 0, lengths_[last]), last, {}), world_);
  for (Index part = 0; part < std::min(parts, lengths_[last]); part++) {
    deliver<Merge::replace>(transformed(split(whole(problem_.shape), last, parts, part)), spectrum, world_);
  }
  return to_output(std::move(spectrum), {last}, Sign::forward);
}

template <class Real>
auto Reference<Real>::filtered_spectrum(Index lo, Index hi, FilterTally& tally) const -> Array {
  const int lead = lead_dim(problem_);
  const std::vector<int> later = other_axes(problem_, lead);
  const auto forward = [&](const Source& source, const Coord& shape) {
    return passes(first_pass(source, whole(shape), lead, later, lo, hi, 1), later, Sign::forward, lengths_);
  };
  Wide scale = 1;
  for (const int dim : problem_.axes)
    scale /= static_cast<Wide>(period_of(problem_.kinds[dim], lengths_[dim]));

  Array field = forward(setup_.input, problem_.shape);
  if (problem_.workload != Workload::convolve) {
    world_.together([&] {
      if (free_space_) return filter(field.block, problem_, scale, tally, *free_space_);
      if (problem_.has_kernel()) return filter(field.block, problem_, scale, tally, Multiplier<Real>(setup_));
      filter(field.block, problem_, scale, tally, AxisFactors<Wide>(setup_));
    });
    return field;
  }
  const auto broadcast = [&](int d) { return !problem_.transforms(d) && problem_.kernel_shape[d] == 1; };
  Boxes needed = field.boxes;
  for (int d = 0; d < dims; d++) {
    if (broadcast(d)) needed = with_ranges(needed, d, 0, 1);
  }
  Array kernel = move_to(forward(setup_.kernel, problem_.kernel_shape), needed, world_);
  for (int d = 0; d < dims; d++) {
    if (broadcast(d)) kernel.block.strides[d] = 0;
  }
  filter(field.block, problem_, scale, tally, [&](const Coord& at) { return *kernel.block.at(at); });
  return field;
}

template <class Real>
auto Reference<Real>::to_output(Array array, const std::vector<int>& axes, Sign sign) const -> Array {
  return passes(std::move(array), axes, sign, output_shape(problem_));
}

template <class Real>
auto Reference<Real>::to_real_output(Array array) const -> SharedArray<Wide> {
  const int lead = lead_dim(problem_);
  array = with_whole_lines(std::move(array), lead, {});
  auto output = make_array<Wide>(with_ranges(array.boxes, lead, 0, output_shape(problem_)[lead]), world_);
  world_.together([&] {
    if (array.block.box.empty()) return;
    LineTransform<Complex, Wide>({Sign::inverse, lengths_[lead]}, lead, setup_.threads)
        .run(array.block, output.block);
  });
  return output;
}

// Every rank can read any part of a source, so the first slabs need no messages.
template <class Real>
auto Reference<Real>::first_pass(const Source& source, const Box& part, int dim,
                                 const std::vector<int>& later, Index lo, Index hi, Wide scale) const
    -> Array {
  const Boxes slabs = shares_of(part, splittable_dims(dim, later), world_.size());
  const Box& own = slabs[world_.rank()];
  Array array = make_array<Complex>(with_ranges(slabs, dim, lo, hi), world_);
  const auto run = [&]<class Value, class In>(const LineTransform<In, Complex>& transform, Value) {
    read_lines(source, problem_.input_element(), own, dim,
               [&](const HostBlock& piece) { transform.run(typed<Value>(piece), array.block, scale); });
  };
  world_.together([&] {
    if (own.empty()) return;
    if (problem_.real && problem_.kinds[dim] == AxisKind::fft)
      return run(LineTransform<Wide, Complex>({Sign::forward, lengths_[dim]}, dim, setup_.threads), Real{});
    const LineTransform<Complex, Complex> transform(axis_along(problem_, dim, Sign::forward), dim,
                                                    setup_.threads);
    problem_.real ? run(transform, Real{}) : run(transform, std::complex<Real>{});
  });
  return array;
}

template <class Real>
auto Reference<Real>::passes(Array array, std::vector<int> axes, Sign sign, const Coord& kept) const
    -> Array {
  while (!axes.empty()) {
    const int dim = axes.front();
    axes.erase(axes.begin());
    if (period_of(problem_.kinds[dim], lengths_[dim]) == 1) continue;
    array = with_whole_lines(std::move(array), dim, axes);
    const bool resized = domain_of(array.boxes).extent(dim) != kept[dim];
    Array other =
        resized ? make_array<Complex>(with_ranges(array.boxes, dim, 0, kept[dim]), world_) : Array{};
    world_.together([&] {
      if (array.block.box.empty()) return;
      LineTransform<Complex, Complex>(axis_along(problem_, dim, sign), dim, setup_.threads)
          .run(array.block, resized ? other.block : array.block);
    });
    if (resized) array = std::move(other);
  }
  return array;
}

template <class Real>
auto Reference<Real>::with_whole_lines(Array array, int dim, const std::vector<int>& later) const -> Array {
  const Box domain = domain_of(array.boxes);
  if (lines_are_whole(array.boxes, domain, dim)) return array;
  return copy_to(array, line_boxes(domain, dim, later), world_);
}

template <class Real>
Boxes Reference<Real>::line_boxes(const Box& domain, int dim, const std::vector<int>& later) const {
  if (later.empty() && domain_of(final_boxes_) == domain && lines_are_whole(final_boxes_, domain, dim)) {
    return final_boxes_;
  }
  return shares_of(domain, splittable_dims(dim, later), world_.size());
}

template class Reference<float>;
template class Reference<double>;

}  // namespace fftbench::validation
