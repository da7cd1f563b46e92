#include "io/case_data.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "io/size_limits.h"
#include "io/stored_array.h"
#include "support/error.h"
#include "validate/signals.h"

namespace fftbench {
namespace {

int axis_count(const Config& config) { return static_cast<int>(config.shape.size()); }

std::shared_ptr<const StoredArray> open_array(DataSpec& location, CaseData& data) {
  auto array = std::make_shared<const StoredArray>(location);
  location.dataset = array->dataset_path();
  for (const std::string& warning : array->warnings()) data.warnings.push_back(warning);
  return array;
}

// Splits the file's extents into the batch and the shape, as far as the config leaves them open.
void adopt_extents(const StoredArray& array, CaseData& data) {
  Config& config = data.config;
  std::vector<Index> shape = array.extents();
  const bool batched = shape.size() > 1 && (config.shape.empty() ? shape.size() == dims || config.batch > 1
                                                                 : shape.size() > config.shape.size());
  const Index batch = batched ? shape.front() : 1;
  if (batched) shape.erase(shape.begin());
  if (!config.shape.empty() && config.shape != shape) {
    throw InputError(fmt::format("shape is {}, but {} has the shape {}. Correct shape, or leave it out",
                                 list_text(config.shape), array.name(), list_text(array.extents())));
  }
  if (config.batch.value_or(batch) != batch) {
    throw InputError(
        fmt::format("batch is {}, but {} has the shape {}. In a file, the batch is one more dimension, the "
                    "first: correct batch, or leave it out",
                    *config.batch, array.name(), list_text(array.extents())));
  }
  if (batched && !config.batch && config.shape.empty()) {
    data.warnings.push_back(
        fmt::format("{} has four dimensions, so it is read as a batch of {} fields of the shape {}",
                    array.name(), batch, list_text(shape)));
  }
  config.shape = shape;
  config.batch = batch;
}

void require_c2c(const StoredArray& array, Config& config) {
  if (!array.element().complex) return;
  if (config.real.value_or(false)) {
    throw InputError(fmt::format(
        "{} is complex, but the transform is r2c, which takes real data. Set transform to \"c2c\"",
        array.name()));
  }
  config.real = false;
}

void require_point_limit(const std::string& what, const Coord& shape) {
  double points = 1;
  for (const Index extent : shape) points *= static_cast<double>(extent);
  if (points > static_cast<double>(limits::points)) {
    throw InputError(fmt::format(
        "{} is too large: it has {:.3g} points, and the limit is 2^48. Make it smaller", what, points));
  }
}

std::vector<int> transformed_dims(Config& config) {
  const int count = axis_count(config);
  for (int axis = 0, all = config.axes.empty() ? count : 0; axis < all; axis++) config.axes.push_back(axis);
  const std::string written = list_text(config.axes);
  std::vector<int> transformed;
  for (int& axis : config.axes) {
    if (axis < -count || axis >= count) {
      throw InputError(fmt::format("axes: axis {} is out of range for the shape {}. Give axes from {} to {}",
                                   axis, list_text(config.shape), -count, count - 1));
    }
    if (axis < 0) axis += count;
    const int dim = dim_of_axis(axis, count);
    if (std::count(transformed.begin(), transformed.end(), dim) > 0) {
      throw InputError(fmt::format("axes: {} repeats axis {}. List each axis once", written, axis));
    }
    transformed.push_back(dim);
  }
  return transformed;
}

template <class List>
void require_one_per_axis(const char* key, const List& list, const Config& config) {
  if (list.size() <= 1 || list.size() == config.shape.size()) return;
  throw InputError(
      fmt::format("{} has {} entries, but the shape {} has {}. Give one per axis, or one for all", key,
                  list.size(), list_text(config.shape), config.shape.size()));
}

void refuse_meaningless_keys(const Config& config) {
  const std::string workload = name_of(config.workload);
  const auto refuse_unless = [&](Workload owner, const char* key) {
    if (config.workload == owner) return;
    throw InputError(fmt::format(R"({} is set, but the workload is "{}". Set workload to "{}", or remove {})",
                                 key, workload, name_of(owner), key));
  };
  if (config.halo) refuse_unless(Workload::halo, "halo");
  if (config.kernel.signal != Signal::random) refuse_unless(Workload::convolve, "kernel");
  if (config.linear) refuse_unless(Workload::convolve, "convolution");
  require_one_per_axis("engine", config.engine, config);
}

void describe_halo(Config& config, Problem& problem) {
  HaloSpec halo = config.halo.value_or(HaloSpec{{1}, {true}});
  require_one_per_axis("halo: width", halo.width, config);
  require_one_per_axis("halo: periodic", halo.periodic, config);
  halo.width.resize(config.shape.size(), halo.width.empty() ? 1 : halo.width[0]);
  halo.periodic.resize(config.shape.size(), halo.periodic.empty() || halo.periodic[0]);
  Coord padded = problem.shape;
  double images = 1;
  for (int axis = 0; axis < axis_count(config); axis++) {
    const int dim = dim_of_axis(axis, axis_count(config));
    problem.halo_width[dim] = halo.width[axis];
    problem.halo_periodic[dim] = halo.periodic[axis];
    padded[dim] += 2 * halo.width[axis];
    if (halo.periodic[axis])
      images *= static_cast<double>(1 + 2 * ceil_div(halo.width[axis], problem.shape[dim]));
  }
  require_point_limit("the shape with its halo width", padded);
  if (images > limits::halo_images) {
    throw InputError(
        fmt::format("halo: the width {} wraps around the shape {} into {:.0f} copies of it, over the limit "
                    "of {}. Make it narrower",
                    list_text(halo.width), list_text(config.shape), images, limits::halo_images));
  }
  config.halo = halo;
}

Coord broadcast_kernel(const StoredArray& kernel, const Config& config, const Problem& problem) {
  const auto refuse = [&](const std::string& why) {
    throw InputError(fmt::format("the kernel {} of shape {} doesn't broadcast to the field's {}: {}",
                                 kernel.name(), list_text(kernel.extents()),
                                 list_text(written_index(problem.shape, config)), why));
  };
  if (kernel.extents().size() > config.shape.size() + 1)
    refuse("it has too many dimensions. Drop the leading ones");
  const Coord shape = to_coord(kernel.extents(), axis_count(config));
  for (int axis = -1; axis < axis_count(config); axis++) {
    const int dim = dim_of_axis(axis, axis_count(config));
    const std::string along = axis < 0 ? "the batch" : fmt::format("axis {}", axis);
    if (problem.transforms(dim) && !problem.linear && shape[dim] > problem.shape[dim]) {
      refuse(fmt::format(R"(it is longer along {}. Shorten it to {}, or set convolution to "linear")", along,
                         problem.shape[dim]));
    }
    if (!problem.transforms(dim) && shape[dim] != 1 && shape[dim] != problem.shape[dim]) {
      refuse(fmt::format("along {}, which is not convolved, its extent is {}. Make that 1 or {}", along,
                         shape[dim], problem.shape[dim]));
    }
  }
  return shape;
}

double random_bound(const Problem& problem) { return problem.real ? 0.5 : 0.5 * std::numbers::sqrt2; }

void describe_kernel(CaseData& data) {
  Problem& problem = data.problem;
  if (data.kernel_file) {
    problem.kernel_shape = broadcast_kernel(*data.kernel_file, data.config, problem);
    data.kernel = stored_source(data.kernel_file, axis_count(data.config));
  } else {
    for (const int dim : problem.axes) problem.kernel_shape[dim] = problem.shape[dim];
    problem.kernel_gain = random_bound(problem) * static_cast<double>(transform_size(problem));
    data.kernel = random_kernel_source(problem.kernel_shape, data.config.seed);
  }
  require_point_limit("the result of the linear convolution", output_shape(problem));
}

void describe_input(CaseData& data) {
  Problem& problem = data.problem;
  if (data.input_file) {
    data.input = stored_source(data.input_file, axis_count(data.config));
  } else if (data.config.input.signal == Signal::plane_waves) {
    data.input = plane_wave_source(problem.shape, data.config.seed);
  } else {
    data.input = random_source(problem.shape, data.config.seed);
    problem.input_bound = random_bound(problem);
  }
}

Problem problem_of(Config& config) {
  Problem problem;
  problem.shape = to_coord(config.shape, axis_count(config));
  problem.shape[batch_dim] = *config.batch;
  require_point_limit(
      fmt::format("shape {}{}", list_text(config.shape), *config.batch > 1 ? " with its batch" : ""),
      problem.shape);
  problem.axes = transformed_dims(config);
  problem.real = *config.real;
  problem.precision = *config.precision;
  problem.workload = config.workload;
  // The other workloads end where they began, whatever layout they pass through.
  const bool has_layout = config.workload == Workload::fft || config.workload == Workload::transpose;
  problem.layout = has_layout ? config.layout : Layout::natural;
  problem.norm = config.norm;
  problem.in_place = config.in_place;
  problem.linear = config.linear;
  problem.wire = config.wire.value_or(Scalar::float64);
  return problem;
}

}  // namespace

CaseData describe_case(const Config& requested) {
  CaseData data{requested};
  Config& config = data.config;
  if (config.input.signal == Signal::file) {
    data.input_file = open_array(config.input, data);
    adopt_extents(*data.input_file, data);
    require_c2c(*data.input_file, config);
  }
  if (config.shape.empty() || config.shape.size() >= dims)
    throw InputError("shape needs one to three extents, such as [64, 64, 64]");
  config.real = config.real.value_or(true);
  config.precision = config.precision.value_or(Scalar::float32);
  config.batch = config.batch.value_or(1);

  data.problem = problem_of(config);
  refuse_meaningless_keys(config);
  describe_input(data);
  if (config.workload == Workload::halo) describe_halo(config, data.problem);
  if (config.workload == Workload::convolve) {
    if (config.kernel.signal == Signal::file) {
      data.kernel_file = open_array(config.kernel, data);
      require_c2c(*data.kernel_file, config);
    }
    describe_kernel(data);
  }
  return data;
}

void refuse_combination(const Config& config, const Problem& problem) {
  if (problem.narrow_wire() &&
      (config.workload == Workload::halo || config.workload == Workload::transpose)) {
    throw InputError(
        fmt::format(R"(wire is "{}", but the {} workload must move values exactly. Set wire to "exact")",
                    name_of(problem.wire), name_of(config.workload)));
  }
  if (config.workload == Workload::halo && config.axes.size() < config.shape.size()) {
    throw InputError(
        "axes is set, but the halo workload transforms nothing. Remove axes, and give the other axes a halo "
        "width of 0");
  }
}

std::vector<Index> written_index(const Coord& index, const Config& config) {
  return from_coord(index, axis_count(config) + (config.batch > 1 ? 1 : 0), axis_count(config));
}

}  // namespace fftbench
