#include "cli/verify/variants.h"

#include <algorithm>

namespace fftbench {

void set_kinds(Request& request, std::vector<AxisKind> kinds) {
  for (std::size_t i = 0; i < kinds.size(); i++) {
    if (kinds[i] == AxisKind::dct1 && request.shape[request.axes.empty() ? i : request.axes[i]] == 1)
      kinds[i] = AxisKind::dct2;
  }
  request.real_to_real = request.real == true && std::ranges::count(kinds, AxisKind::fft) == 0;
  request.kinds = std::move(kinds);
}

void set_bricks(Request& request) {
  request.bricks = {1, 1, 1};
  Index rest = Index{*request.pdims[0]} * *request.pdims[1];
  for (Index factor = 2, turn = 0; rest > 1; factor++) {
    for (; rest % factor == 0; rest /= factor) request.bricks[2 - turn++ % 3] *= factor;
  }
}

std::vector<Variant> variants() {
  constexpr auto options = VerifyGroup::options;
  constexpr auto workloads = VerifyGroup::workloads;
  const auto all = [](const auto&... changes) { return [=](Config& c) { (changes(c), ...); }; };
  const auto workload = [](Workload value) { return [=](Config& c) { c.request.workload = value; }; };
  const auto axes = [](const std::vector<int>& value) { return [=](Config& c) { c.request.axes = value; }; };
  const auto halo = [](const HaloSpec& value) { return [=](Config& c) { c.request.halo = value; }; };
  const auto in_place = [](Config& c) { c.request.in_place = true; };
  const auto chunks = [](Config& c) { c.request.chunks = 3; };
  const auto batch = [](Config& c) { c.request.batch = 3; };
  const auto half = [](Config& c) { c.request.wire = 16; };
  const auto bricks = [](Config& c) { set_bricks(c.request); };
  using enum AxisKind;
  const auto kinds = [](const std::vector<AxisKind>& value) {
    return [=](Config& c) { set_kinds(c.request, value); };
  };
  const auto cutoff = [](Config& c) { c.request.cutoff = {two_thirds}; };
  const auto walls = [](Config& c) {
    c.request.boundary = {Boundary::dirichlet, Boundary::periodic, Boundary::neumann};
    c.request.lengths = {2, 9, 0.5}, c.request.second_order = true;
  };
  const auto bounded = [](const std::vector<Boundary>& value, const std::vector<double>& lengths) {
    return [=](Config& c) { c.request.boundary = value, c.request.lengths = lengths; };
  };
  const auto mixed_walls = bounded(
      {Boundary::dirichlet_neumann, Boundary::neumann_dirichlet, Boundary::periodic}, {2e-9, 1e-9, 3e-9});
  const auto lent = [](Arrays arrays) { return [=](Config& c) { c.arrays = arrays; }; };
  const auto adjoint = [](Config& c) { c.checks_adjoint = true; };
  const auto interleaved = [](Config& c) { c.request.batch_last = true; };
  const auto any_strides = [](Config& c) { c.request.any_strides = c.request.overwrites_input = true; };
  return {
      {"any-strides", options, all(any_strides, chunks)},
      {"own-arrays", options, all(lent(Arrays::own), adjoint)},
      {"ghosts", options, all(lent(Arrays::ghosts), in_place, chunks)},
      {"batch-last", options, all(batch, interleaved, adjoint)},
      {"convolve-ghosts", workloads, all(workload(Workload::convolve), lent(Arrays::ghosts), adjoint)},
      {"gradient-last", workloads, all(workload(Workload::gradient), interleaved, adjoint)},
      {"halo-ghosts", workloads, all(workload(Workload::halo), lent(Arrays::ghosts), adjoint)},
      {"dct2", options, kinds({dct2})},
      {"kinds", options,
       all(kinds({dst1, dct4, dst3}), chunks, [](Config& c) { c.request.norm = Norm::ortho; })},
      {"kinds-mixed", options, all(kinds({dct1, fft, dst2}), in_place)},
      {"cutoff", options, all(cutoff, chunks)},
      {"kinds-cutoff", options, all(kinds({dct3, dst4, fft}), cutoff, batch)},
      {"bricks", options, all(bricks, chunks)},
      {"poisson-walls", workloads, all(workload(Workload::poisson), walls, bricks)},
      {"gradient", workloads, all(workload(Workload::gradient), chunks)},
      {"multiply", workloads, all(workload(Workload::multiply), batch, adjoint)},
      {"multiply-kinds", workloads,
       all(workload(Workload::multiply), kinds({dct3, fft, dst2}), cutoff, chunks, adjoint)},
      {"poisson-mixed", workloads, all(workload(Workload::poisson), mixed_walls)},
      {"poisson-open", workloads,
       all(workload(Workload::poisson), bounded({Boundary::open}, {2, 3, 5}), chunks, adjoint)},
      {"gradient-open", workloads,
       all(workload(Workload::gradient), axes({0, 2}), bounded({Boundary::open}, {3e24}), adjoint)},
      {"halo-add", workloads, all(workload(Workload::halo), halo({{1, 4, 2}, {true, true, false}, true}))},
      {"in-place", options, in_place},
      {"chunks", options, chunks},
      {"in-place-chunks", options, all(in_place, chunks, batch)},
      {"wire16", options, half},
      {"wire24", options, all(axes({0, 1}), batch, [](Config& c) { c.request.wire = 24; })},
      {"wire32", options,
       all(chunks, [](Config& c) { c.request.wire = 32, c.request.precision = Scalar::float64; })},
      {"batch", options, all(batch, [](Config& c) { c.request.norm = Norm::ortho; })},
      {"last-axis", options, all(axes({2}), [](Config& c) { c.request.norm = Norm::forward; })},
      {"first-axis", options, axes({0})},
      {"axes-reversed", options, axes({2, 1, 0})},
      {"two-axes", options, all(axes({0, 1}), batch)},
      {"plane-waves", options,
       [](Config& c) { c.input.signal = Signal::plane_waves, c.request.threads = 2; }},
      {"convolve", workloads, workload(Workload::convolve)},
      {"convolve-axis", workloads, all(workload(Workload::convolve), axes({2}), batch, in_place)},
      {"convolve-linear", workloads,
       all(workload(Workload::convolve), chunks, [](Config& c) { c.request.linear = true; })},
      {"poisson", workloads, all(workload(Workload::poisson), chunks)},
      {"poisson-wire16", workloads, all(workload(Workload::poisson), axes({1, 0}), half)},
      {"transpose", workloads, workload(Workload::transpose)},
      {"halo", workloads, all(workload(Workload::halo), halo({{1, 2, 1}, {true, false, true}}))},
      {"halo-wide", workloads, all(workload(Workload::halo), halo({{9, 5, 0}, {true, true, false}}), batch)},
  };
}

}  // namespace fftbench
