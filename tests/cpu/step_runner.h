// Runs single steps on host arrays of random values.
#pragma once

#include <complex>
#include <cstring>
#include <random>

#include "cpu/cpu_device.h"
#include "cpu/lines.h"

namespace fftbench::testing {

class StepRunner {
 public:
  // In a new buffer that is full of random values, with `gap` elements before it and after each row and
  // plane.
  View array(const Coord& shape, Element element, Index gap = 0) {
    const Index row = shape[3] + gap;
    const Index plane = shape[2] * row + gap;
    const Coord strides{shape[1] * plane, plane, row, 1};
    const Index scalars = (gap + shape[0] * strides[0]) * element.components();
    std::byte* const data =
        memory_.buffers.emplace_back(allocate_host(scalars * bytes_of(element.scalar)))->base(0);
    std::uniform_real_distribution<float> values(-1, 1);
    for (Index i = 0; i < scalars; i++) {
      if (element.scalar == Scalar::float32) reinterpret_cast<float*>(data)[i] = values(random_);
      if (element.scalar == Scalar::float64) reinterpret_cast<double*>(data)[i] = values(random_);
    }
    return {static_cast<int>(memory_.buffers.size()) - 1,
            0,
            gap * element.bytes(),
            element,
            whole(shape),
            strides};
  }

  // The view's values in C order. They may lie in the gaps too.
  std::vector<std::complex<double>> values(const View& view) const {
    std::vector<std::complex<double>> all;
    const HostBlock block = host_block(view, &memory_);
    for (Index i = 0; i < view.box.count(); i++) {
      const std::byte* const at = block.at(index_at(view.box, i));
      const auto part = [&](int which) -> double {
        if (view.element.scalar == Scalar::float32) return reinterpret_cast<const float*>(at)[which];
        return reinterpret_cast<const double*>(at)[which];
      };
      all.emplace_back(part(0), view.element.complex ? part(1) : 0);
    }
    return all;
  }

  // All of a view's buffer, as one row.
  View whole_buffer(const View& view) const {
    const Coord shape{1, 1, 1, view.offset / view.element.bytes() + view.box.hi[0] * view.strides[0]};
    return {view.buffer, 0, 0, view.element, whole(shape), dense_strides(shape)};
  }

  void run(Work& work) {
    const std::unique_ptr<Allocation> scratch = allocate_host(work.scratch_bytes());
    std::memset(scratch->base(0), 0xff, work.scratch_bytes());
    work.bind(memory_);
    for (Index item = work.item_count(); item-- > 0;) work.run(item, scratch->base(0));
  }

  // Returns whether the device could make one task of them.
  bool run_combined(const std::vector<Transform>& steps) {
    const std::unique_ptr<Device> device = make_cpu_device({}, nullptr);
    memory_.scratch_bytes = 0;
    for (const Transform& step : steps)
      memory_.scratch_bytes = std::max(memory_.scratch_bytes, device->scratch_bytes(step));
    const std::unique_ptr<Allocation> scratch = allocate_host(memory_.scratch_bytes);
    memory_.scratch = scratch->base(0);
    std::vector<std::unique_ptr<Task>> owned;
    std::vector<Task*> tasks;
    for (const Transform& step : steps)
      tasks.push_back(owned.emplace_back(device->prepare({"", step}, memory_)).get());
    const std::unique_ptr<Task> combined = device->combine(tasks);
    if (combined) combined->run({memory_});
    return combined != nullptr;
  }

  void run(const Transform& step, const Strategy& strategy = {}) {
    const std::unique_ptr<Device> device = make_cpu_device(strategy, nullptr);
    memory_.scratch_bytes = device->scratch_bytes(step);
    const std::unique_ptr<Allocation> scratch = allocate_host(memory_.scratch_bytes);
    memory_.scratch = scratch->base(0);
    device->prepare({"", step}, memory_)->run({memory_});
  }

 private:
  Memory memory_;
  std::mt19937 random_;
};

}  // namespace fftbench::testing
