#include "config/request.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "config/axis_keys.h"
#include "config/shape_text.h"
#include "config/size_limits.h"
#include "support/error.h"

namespace fftbench {
namespace {

int axis_count(const Request& request) { return static_cast<int>(request.shape.size()); }

void require_point_limit(const std::string& what, const Coord& shape) {
  double points = 1;
  for (const Index extent : shape) points *= static_cast<double>(extent);
  if (points > static_cast<double>(limits::points)) {
    throw InputError(fmt::format(
        "{} is too large: it has {:.3g} points, and the limit is 2^48. Make it smaller", what, points));
  }
}

std::vector<int> transformed_dims(Request& request) {
  const int count = axis_count(request);
  for (int axis = 0, all = request.axes.empty() ? count : 0; axis < all; axis++) request.axes.push_back(axis);
  std::vector<int> typed = request.axes;
  if (request.from_fortran) std::ranges::transform(request.axes, typed.rbegin(), std::negate());
  std::vector<int> transformed;
  for (int& axis : request.axes) {
    if (axis < -count || axis >= count) {
      throw InputError(fmt::format("axes: axis {} is out of range for the shape {}. Give axes from {} to {}",
                                   request.from_fortran ? -axis : axis, shape_text(request.shape, request),
                                   request.from_fortran ? 1 : -count,
                                   request.from_fortran ? count : count - 1));
    }
    if (axis < 0) axis += count;
    const int dim = dim_of_axis(axis, count);
    if (std::count(transformed.begin(), transformed.end(), dim) > 0) {
      throw InputError(fmt::format("axes: {} repeats {}. List each axis once", list_text(typed),
                                   axis_text(axis, request)));
    }
    transformed.push_back(dim);
  }
  return transformed;
}

template <class List>
void require_one_per_axis(const char* key, const List& list, const Request& request) {
  if (list.size() <= 1 || list.size() == request.shape.size()) return;
  throw InputError(
      fmt::format("{} has {} entries, but the shape {} has {}. Give one per axis, or one for all", key,
                  list.size(), shape_text(request.shape, request), request.shape.size()));
}

void refuse_meaningless_keys(const Request& request) {
  const std::string workload = name_of(request.workload);
  const auto refuse_unless = [&](Workload owner, const char* key) {
    if (request.workload == owner) return;
    throw InputError(fmt::format(R"({} is set, but the workload is "{}". Set workload to "{}", or remove {})",
                                 key, workload, name_of(owner), key));
  };
  if (request.halo) refuse_unless(Workload::halo, "halo");
  if (!request.kernel_shape.empty()) refuse_unless(Workload::convolve, "kernel_shape");
  if (request.linear) refuse_unless(Workload::convolve, "convolution");
  if (!shows_spectrum(request.workload)) {
    if (std::ranges::count(request.kinds, AxisKind::fft) < std::ssize(request.kinds))
      refuse_unless(Workload::fft, "kinds");
    if (!request.cutoff.empty()) refuse_unless(Workload::fft, "cutoff");
  }
  const bool is_gradient = request.workload == Workload::gradient;
  for (const Boundary boundary : request.boundary) {
    if (boundary != Boundary::periodic && !(is_gradient && boundary == Boundary::open))
      refuse_unless(Workload::poisson, "boundary");
  }
  if (!request.lengths.empty() && !is_gradient && !shows_spectrum(request.workload))
    refuse_unless(Workload::poisson, "lengths");
  if (request.second_order && !is_gradient) refuse_unless(Workload::poisson, "laplacian");
  require_one_per_axis("engine", request.engine, request);
}

void describe_halo(Request& request, Problem& problem) {
  HaloSpec halo = request.halo.value_or(HaloSpec{{1}, {true}});
  require_one_per_axis("halo: width", halo.width, request);
  require_one_per_axis("halo: periodic", halo.periodic, request);
  halo.width.resize(request.shape.size(), halo.width.empty() ? 1 : halo.width[0]);
  halo.periodic.resize(request.shape.size(), halo.periodic.empty() || halo.periodic[0]);
  Coord padded = problem.shape;
  double images = 1;
  for (int axis = 0; axis < axis_count(request); axis++) {
    const int dim = dim_of_axis(axis, axis_count(request));
    problem.halo_width[dim] = halo.width[axis];
    problem.halo_periodic[dim] = halo.periodic[axis];
    padded[dim] += 2 * halo.width[axis];
    if (halo.periodic[axis])
      images *= static_cast<double>(1 + 2 * ceil_div(halo.width[axis], problem.shape[dim]));
  }
  require_point_limit("the shape with its halo width", padded);
  if (images > limits::halo_images) {
    throw InputError(fmt::format(
        "halo: the width {} wraps around the shape {} into {:.0f} copies of it, over the limit "
        "of {}. Make it narrower",
        shape_text(halo.width, request), shape_text(request.shape, request), images, limits::halo_images));
  }
  problem.halo_adds = halo.adds;
  request.halo = halo;
}

Coord broadcast_kernel(const std::string& name, const Request& request, const Problem& problem) {
  const auto refuse = [&](const std::string& why) {
    throw InputError(fmt::format("{} {} doesn't broadcast to the field's {}: {}", name,
                                 shape_text(request.kernel_shape, request),
                                 shape_text(written_index(problem.shape, request), request), why));
  };
  if (request.kernel_shape.size() > request.shape.size() + 1)
    refuse("it has too many dimensions. Drop the leading ones");
  const Coord shape = to_coord(request.kernel_shape, axis_count(request));
  for (int axis = -1; axis < axis_count(request); axis++) {
    const int dim = dim_of_axis(axis, axis_count(request));
    const std::string along = axis < 0 ? "the batch" : axis_text(axis, request);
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

void describe_kernel(const Request& request, const std::string& name, Problem& problem) {
  for (const int dim : problem.axes) problem.kernel_shape[dim] = problem.shape[dim];
  if (!request.kernel_shape.empty()) problem.kernel_shape = broadcast_kernel(name, request, problem);
  require_point_limit("the result of the linear convolution", output_shape(problem));
}

}  // namespace

Description describe_request(Request request, const std::string& kernel_name) {
  if (request.shape.empty() || request.shape.size() >= dims)
    throw InputError("shape needs one to three extents, such as [64, 64, 64]");
  if (request.real == true && !request.real_to_real && !request.kinds.empty() &&
      std::ranges::count(request.kinds, AxisKind::fft) == 0)
    throw InputError(
        R"(transform is "r2c", but kinds has no "fft", so there is no axis to halve. Set transform to "r2r")");
  request.real = request.real.value_or(true);
  request.precision = request.precision.value_or(Scalar::float32);
  request.batch = request.batch.value_or(1);

  Problem problem;
  problem.shape = to_coord(request.shape, axis_count(request));
  problem.shape[batch_dim] = *request.batch;
  require_point_limit(fmt::format("shape {}{}", shape_text(request.shape, request),
                                  *request.batch > 1 ? " with its batch" : ""),
                      problem.shape);
  problem.axes = transformed_dims(request);
  problem.real = *request.real;
  problem.precision = *request.precision;
  problem.workload = request.workload;
  // The other workloads end where they began, whatever layout they pass through.
  const bool has_layout = request.workload == Workload::fft || request.workload == Workload::transpose;
  problem.layout = has_layout ? request.layout : Layout::natural;
  problem.norm = request.norm;
  problem.in_place = request.in_place;
  problem.any_strides = request.any_strides;
  problem.overwrites_input = request.overwrites_input;
  problem.batch_last = request.batch_last;
  problem.linear = request.linear;
  if (request.wire) problem.wire_bits = *request.wire;
  refuse_meaningless_keys(request);
  describe_axes(request, problem);
  describe_bricks(request, problem);
  if (request.workload == Workload::halo) describe_halo(request, problem);
  if (request.workload == Workload::convolve) describe_kernel(request, kernel_name, problem);
  if (request.workload == Workload::multiply) {
    problem.kernel_shape = spectrum_shape(problem);
    problem.kernel_shape[batch_dim] = 1;
  }
  return {std::move(request), std::move(problem)};
}

void refuse_combination(const Request& request, const Problem& problem) {
  if (problem.codes_messages() &&
      (request.workload == Workload::halo || request.workload == Workload::transpose)) {
    throw InputError(
        fmt::format(R"(wire is {}, but the {} workload must move values exactly. Set wire to "exact")",
                    problem.wire_bits, name_of(request.workload)));
  }
  if (request.workload == Workload::gradient && request.in_place)
    throw InputError("in_place is set, but a gradient is three times as large as its input. Remove in_place");
  if (request.workload == Workload::transpose && request.axes.size() < request.shape.size()) {
    throw InputError(
        "axes is set, but the transpose workload makes every split axis whole in turn. Remove axes; the "
        "library takes an output box for any other split");
  }
  if (request.workload == Workload::halo && request.axes.size() < request.shape.size()) {
    throw InputError(
        "axes is set, but the halo workload transforms nothing. Remove axes, and give the other axes a halo "
        "width of 0");
  }
}

std::vector<Index> written_index(const Coord& index, const Request& request) {
  return from_coord(index, axis_count(request) + (request.batch > 1 ? 1 : 0), axis_count(request));
}

std::vector<Index> written_output_index(const Coord& index, const Request& request) {
  if (request.workload != Workload::gradient) return written_index(index, request);
  return from_coord(index, axis_count(request) + 1, axis_count(request));
}

std::string axis_text(int axis, const Request& request) {
  return fmt::format("axis {}", request.from_fortran ? axis_count(request) - axis : axis);
}

std::string shape_text(std::vector<Index> extents, const Request& request) {
  if (request.from_fortran) std::ranges::reverse(extents);
  return list_text(extents);
}

std::string bounds_text(const Box& box, const Request& request) {
  std::vector<std::string> ranges;
  for (int d = 1; d < dims; d++) {
    const bool is_written = d == inner_dim || d < axis_count(request);
    if (is_written || box.lo[d] != 0 || box.hi[d] != 1)
      ranges.push_back(fmt::format("{}:{}", box.lo[d] + (request.from_fortran ? 1 : 0), box.hi[d]));
  }
  if (!request.from_fortran) return fmt::format("[{}]", fmt::join(ranges, ", "));
  return fmt::format("({})", fmt::join(ranges.rbegin(), ranges.rend(), ", "));
}

std::string variant_text(const Request& request) {
  const Json keys = request_json(request);
  std::string text;
  for (const char* key : {"kinds", "boundary"}) {
    const Json& names = keys[key];
    const bool are_alike = !names.empty() && std::ranges::count(names, names.front()) == std::ssize(names);
    for (std::size_t i = 0; i < (are_alike ? 1 : names.size()); i++)
      text += (i == 0 ? " " : ",") + names[i].get<std::string>();
  }
  for (const char* key : {"cutoff", "bricks"}) text += keys[key].is_null() ? "" : std::string(" ") + key;
  return text + (request.second_order ? " second-order" : "") +
         (request.halo && request.halo->adds ? " add" : "");
}

std::string transform_name(const Request& request) {
  if (request.real == false) return "c2c";
  const std::vector<AxisKind> kinds = asked_kinds(request);
  const bool by_default = !request.real && !kinds.empty() && std::ranges::count(kinds, AxisKind::fft) == 0;
  return request.real_to_real || by_default ? "r2r" : "r2c";
}

}  // namespace fftbench
