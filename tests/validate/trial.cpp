#include "validate/trial.h"

#include <fmt/format.h>

#include <numbers>

#include "bench/input/signals.h"
#include "bench/validate/block.h"

namespace fftbench {
namespace {

Index pick(Random& random, Index lo, Index hi) { return lo + static_cast<Index>(random() % (hi - lo + 1)); }

void store(const HostBlock& host, const Coord& at, Number value) {
  validation::visit_typed(host, [&]<class Value>(const validation::Block<Value>& block) {
    if constexpr (validation::is_complex<Value>) {
      *block.at(at) = Value(value);
    } else {
      *block.at(at) = static_cast<Value>(value.real());
    }
  });
}

Values direct_transform(Values values, const std::vector<int>& axes, int sign) {
  for (const int dim : axes) {
    const Index n = values.shape[dim];
    std::vector<Number> roots;
    for (Index i = 0; i < n; i++)
      roots.push_back(std::polar(1.0L, sign * 2 * std::numbers::pi_v<long double> * i / n));
    Values next(values.shape);
    for_each_index(whole(values.shape), [&](const Coord& to) {
      Coord from = to;
      for (from[dim] = 0; from[dim] < n; from[dim]++)
        next[to] += values[from] * roots[from[dim] * to[dim] % n];
    });
    values = next;
  }
  return values;
}

Values direct_convolution(const Problem& problem, const Values& field, const Values& kernel) {
  Values result(output_shape(problem));
  for_each_index(whole(field.shape), [&](const Coord& at) {
    Box taps = whole(kernel.shape);
    for (int d = 0; d < dims; d++) {
      if (!problem.transforms(d) && kernel.shape[d] > 1) taps = with_range(taps, d, at[d], at[d] + 1);
    }
    for_each_index(taps, [&](const Coord& tap) {
      Coord to = at;
      for (const int d : problem.axes) to[d] = (at[d] + tap[d]) % result.shape[d];
      result[to] += field[at] * kernel[tap];
    });
  });
  return result;
}

Values direct_result(const ValidationSetup& setup) {
  const Problem& problem = setup.problem;
  Values field = read_all(setup.input, problem.shape, problem.input_element());
  if (problem.workload == Workload::transpose || problem.workload == Workload::halo) return field;
  if (problem.workload == Workload::convolve) {
    return direct_convolution(problem, field,
                              read_all(setup.kernel, problem.kernel_shape, problem.input_element()));
  }
  Values spectrum = direct_transform(field, problem.axes, -1);
  if (problem.workload == Workload::fft) {
    Values kept(output_shape(problem));
    for_each_index(whole(kept.shape),
                   [&](const Coord& at) { kept[at] = spectrum[at] * Number(forward_scale(problem)); });
    return kept;
  }
  for_each_index(whole(problem.shape), [&](const Coord& at) {
    long double k_squared = 0;
    for (const int d : problem.axes)
      k_squared += std::pow(2 * at[d] > problem.shape[d] ? at[d] - problem.shape[d] : at[d], 2);
    spectrum[at] *= k_squared == 0 ? 0 : -1 / (k_squared * transform_size(problem));
  });
  return direct_transform(spectrum, problem.axes, 1);
}

ValidationSetup make_setup(const Problem& problem, ValidationMethod method, Random& random,
                           const Source& input) {
  ValidationSetup setup{
      .problem = problem, .method = method, .seed = random(), .threads = 2, .preview = true};
  setup.input = input ? input : random_source(problem.shape, setup.seed);
  setup.kernel = random_kernel_source(problem.kernel_shape, setup.seed);
  setup.input_box = random_tile(problem.shape, random);
  setup.output_box = random_tile(output_shape(problem), random);
  return setup;
}

}  // namespace

OwnedBlock::OwnedBlock(Element element, const Box& box, const Source& source) {
  Coord padded = box.extents();
  padded[inner_dim] += 3;
  bytes_.assign(product(padded) * element.bytes(), std::byte{0xff});
  block_ = {bytes_.data(), element, box, dense_strides(padded)};
  source(block_);
}

Number OwnedBlock::get(const Coord& at) const {
  Number value;
  validation::visit_typed(
      block_, [&](const auto& block) { value = validation::as_complex<long double>(*block.at(at)); });
  return value;
}

void OwnedBlock::add(const Coord& at, Number change) const {
  if (intersect(block_.box, {at, {at[0] + 1, at[1] + 1, at[2] + 1, at[3] + 1}}).empty()) return;
  store(block_, at, get(at) + change);
}

Values read_all(const Source& source, const Coord& shape, Element element) {
  const OwnedBlock all(element, whole(shape), source);
  Values values(shape);
  for_each_index(whole(shape), [&](const Coord& at) { values[at] = all.get(at); });
  return values;
}

Source source_of(std::function<Number(const Coord&)> value) {
  return [value = std::move(value)](const HostBlock& block) {
    for_each_index(block.box, [&](const Coord& at) { store(block, at, value(at)); });
  };
}

Source source_of(Values values) {
  return source_of([values = std::move(values)](const Coord& at) { return values[at]; });
}

Box random_tile(const Coord& shape, Random& random) {
  std::vector<Box> boxes{whole(shape)};
  for (int rank = 1; rank < world().size(); rank++) {
    const Index parent = pick(random, 0, rank - 1);
    const auto dim = static_cast<int>(pick(random, 0, inner_dim));
    const Box box = boxes[parent];
    const Index cut = pick(random, box.lo[dim], box.hi[dim]);
    boxes[parent].hi[dim] = cut;
    boxes.push_back(with_range(box, dim, cut, box.hi[dim]));
  }
  return boxes[world().rank()];
}

Problem random_problem(Workload workload, Random& random) {
  Problem problem{.shape = {pick(random, 1, 2), pick(random, 1, 7), pick(random, 1, 7), pick(random, 1, 11)},
                  .real = pick(random, 0, 1) == 0,
                  .precision = pick(random, 0, 1) == 0 ? Scalar::float32 : Scalar::float64,
                  .norm = static_cast<Norm>(pick(random, 0, 2)),
                  .workload = workload,
                  .linear = workload == Workload::convolve && pick(random, 0, 1) == 0};
  std::shuffle(problem.axes.begin(), problem.axes.end(), random);
  problem.axes.resize(pick(random, 1, 3));
  for (int d = 0; d < dims; d++) {
    const Index along = pick(random, 1, problem.linear ? 5 : problem.shape[d]);
    problem.kernel_shape[d] = problem.transforms(d) ? along : pick(random, 0, 1) == 0 ? 1 : problem.shape[d];
    problem.halo_width[d] = d == batch_dim ? 0 : pick(random, 0, 4);
    problem.halo_periodic[d] = pick(random, 0, 1) == 0;
  }
  return problem;
}

std::string describe(const Problem& problem) {
  return fmt::format("workload {}, shape {}, axes {}, kernel {}, real {}, linear {}, {} bytes",
                     static_cast<int>(problem.workload), fmt::join(problem.shape, "x"),
                     fmt::join(problem.axes, ","), fmt::join(problem.kernel_shape, "x"), problem.real,
                     problem.linear, bytes_of(problem.precision));
}

Trial::Trial(const Problem& problem, ValidationMethod method, Random& random, const Source& input)
    : setup(make_setup(problem, method, random, input)),
      right(direct_result(setup)),
      validator(make_validator(setup, world())) {}

std::unique_ptr<OwnedBlock> Trial::output() const {
  return std::make_unique<OwnedBlock>(setup.problem.output_element(), setup.output_box, source_of(right));
}

}  // namespace fftbench
