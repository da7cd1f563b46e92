#include "config/axis_keys.h"

#include <fmt/core.h>

#include "config/shape_text.h"
#include "config/size_limits.h"
#include "support/error.h"

namespace fftbench {
namespace {

template <class Value>
std::vector<Value> for_each_axis(const char* key, std::vector<Value> list, Value usual,
                                 const Request& request) {
  if (list.size() > 1 && list.size() != request.axes.size()) {
    throw InputError(fmt::format(
        "{} has {} entries, but there are {} axes to transform. Give one for each of those, or one for all",
        key, list.size(), request.axes.size()));
  }
  list.resize(request.axes.size(), list.empty() ? usual : Value{list.front()});
  return list;
}

void describe_kinds(Request& request, Problem& problem) {
  const bool has_kinds = shows_spectrum(problem.workload);
  const AxisKind usual = has_kinds && request.real_to_real ? AxisKind::dct2 : AxisKind::fft;
  const std::vector<AxisKind> kinds =
      for_each_axis(has_kinds ? "kinds" : "boundary", asked_kinds(request), usual, request);
  for (std::size_t i = 0; i < kinds.size(); i++) {
    problem.kinds[problem.axes[i]] = kinds[i];
    if (kinds[i] == AxisKind::dct1 && problem.shape[problem.axes[i]] == 1)
      throw InputError(
          fmt::format(R"(kinds: "dct1" needs two points or more, and {} has one. Choose another kind)",
                      axis_text(request.axes[i], request)));
  }
  const bool is_r2r = problem.real && !problem.halved_dim();
  if (request.real_to_real && !is_r2r && problem.has_transform()) {
    throw InputError(
        has_kinds
            ? R"(transform is "r2r", but kinds has "fft", which makes the spectrum complex. Leave transform out)"
            : R"(transform is "r2r", but the workload has an axis without walls. Leave transform out)");
  }
  request.real_to_real = request.real_to_real || is_r2r;
}

void describe_cutoff(Request& request, Problem& problem) {
  if (request.cutoff.empty()) return;
  request.cutoff = for_each_axis("cutoff", request.cutoff, no_cutoff, request);
  for (std::size_t i = 0; i < request.cutoff.size(); i++) {
    const int dim = problem.axes[i];
    const Index n = problem.shape[dim];
    const bool is_fourier = problem.kinds[dim] == AxisKind::fft;
    Index& largest = request.cutoff[i];
    if (largest == two_thirds) largest = ((is_fourier ? n : 2 * n) - 1) / 3;
    if (const Index last = is_fourier ? n / 2 : n - 1; largest > last) {
      throw InputError(
          fmt::format("cutoff: {} is past the last wave number of {}, which is {}. Lower it, or give "
                      "null to keep the axis whole",
                      largest, axis_text(request.axes[i], request), last));
    }
    if (largest != no_cutoff) problem.cutoff[dim] = largest;
  }
}

void describe_open_boundaries(const Request& request, Problem& problem) {
  const auto open_axes = std::ranges::count(request.boundary, Boundary::open);
  problem.open = open_axes > 0;
  if (!problem.open) return;
  if (open_axes < std::ssize(request.boundary))
    throw InputError(
        R"(boundary: an "open" axis can't stand beside one of another kind. Make them all "open")");
  if (problem.axes.size() < 2)
    throw InputError(R"(boundary: "open" needs two or three axes, and there is one)");
  if (request.second_order)
    throw InputError(
        R"(laplacian is "second-order", but an "open" boundary is always spectral. Remove laplacian)");
}

// Whatever the unit, the squares of the wave numbers must fit in float32, in which GPUs begin to divide.
void describe_lengths(const Request& request, Problem& problem) {
  constexpr double most_octaves = 122;
  const std::vector<double> sides = for_each_axis("lengths", request.lengths, default_side, request);
  for (std::size_t i = 0; i < sides.size(); i++) problem.sides[problem.axes[i]] = sides[i];
  const auto [lowest, highest] = wave_range(problem);
  if (problem.solves() && highest - lowest > most_octaves) {
    throw InputError(
        fmt::format("lengths: the longest side is more than {:.0e} times the smallest cell. Give "
                    "all sides in one unit",
                    std::exp2(most_octaves)));
  }
}

}  // namespace

std::vector<AxisKind> asked_kinds(const Request& request) {
  if (shows_spectrum(request.workload)) return request.kinds;
  using enum AxisKind;
  std::vector<AxisKind> kinds;
  for (const Boundary boundary : request.boundary)
    kinds.push_back(std::array{fft, dct2, dst2, dst4, dct4, fft}[static_cast<int>(boundary)]);
  return kinds;
}

void describe_axes(Request& request, Problem& problem) {
  describe_kinds(request, problem);
  describe_cutoff(request, problem);
  describe_open_boundaries(request, problem);
  describe_lengths(request, problem);
  problem.second_order = request.second_order;
}

void describe_bricks(const Request& request, Problem& problem) {
  if (request.bricks.empty()) return;
  if (request.bricks.size() != 3 && request.bricks.size() != request.shape.size()) {
    throw InputError(fmt::format("bricks has {} entries, but the shape {} has {}. Give one per axis",
                                 request.bricks.size(), shape_text(request.shape, request),
                                 request.shape.size()));
  }
  const Coord counts = to_coord(request.bricks, static_cast<int>(request.bricks.size()));
  if (product(counts) > limits::bricks)
    throw InputError(fmt::format("bricks: {} are over the limit of {}", shape_text(request.bricks, request),
                                 limits::bricks));
  for (Index rank = 0; rank < product(counts); rank++) {
    Box box = whole(problem.shape);
    for (int d = 1; d < dims; d++)
      box = split(box, d, counts[d], rank / dense_strides(counts)[d] % counts[d]);
    problem.input.boxes.push_back(box);
  }
}

}  // namespace fftbench
