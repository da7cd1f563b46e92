#include "gpu/steps/step_check.h"

#include <cmath>
#include <cstring>
#include <random>

#include "gpu/emulator/emulator.h"
#include "gpu/emulator/plain_dft.h"
#include "plan/gpu_limits.h"
#include "plan/simulator/oracle.h"

namespace fftbench::testing {
namespace {

constexpr Index margin_bytes = 512;

using Bytes = std::vector<std::byte>;

Index byte_of(const View& view, const Coord& at) {
  return view.offset + offset_of(view.box, view.strides, at) * view.element.bytes();
}

Value read(const Bytes& bytes, const View& view, const Coord& at) {
  const auto size = static_cast<int>(bytes_of(view.element.scalar));
  const std::byte* address = &bytes[byte_of(view, at)];
  return {load_scalar(address, size), view.element.complex ? load_scalar(address + size, size) : 0};
}

void randomise(Bytes& bytes, const View& view, std::minstd_rand& random) {
  const auto size = static_cast<int>(bytes_of(view.element.scalar));
  for_each_index(view.box, [&](const Coord& at) {
    for (Index part = 0; part < view.element.components(); part++) {
      store_scalar(&bytes[byte_of(view, at) + part * size], size,
                   static_cast<double>(random()) / 0x7fffffff - 0.5);
    }
  });
}

// The values of a box, at their indices less `origin`.
struct Block {
  Coord origin;
  Field field;

  Value& operator[](Coord at) {
    for (int d = 0; d < dims; d++) at[d] -= origin[d];
    return field[at];
  }
};

void transform_lines(Field& field, const Pass& pass, bool inverse, bool conjugates) {
  for_each_index(with_range(whole(field.shape), pass.dim, 0, 1), [&](Coord at) {
    std::vector<Value> line(pass.length);
    Index& k = at[pass.dim];
    for (k = 0; k < pass.length; k++) line[k] = field[at];
    for (Index j = 0; inverse && pass.differentiates && j < pass.length; j++) {
      const Index slope = 2 * j < pass.length ? j : 2 * j > pass.length ? j - pass.length : 0;
      line[j] *= Value(0, static_cast<double>(conjugates ? -slope : slope));
    }
    const bool to_real = pass.real && inverse;
    for (Index j = 1; to_real && 2 * j < pass.length; j++) line[pass.length - j] = std::conj(line[j]);
    line = plain_dft(line, inverse);
    for (k = 0; k < pass.length; k++) field[at] = to_real ? line[k].real() : line[k];
  });
}

Value factor_at(const Transform& step, const Bytes& bytes, const Coord& at) {
  if (step.action == Action::convolve) {
    const Value stored = read(bytes, *step.factor, at);
    return step.conjugates_factor ? std::conj(stored) : stored;
  }
  double k_squared = 0;
  for (int d = 0; d < dims; d++) {
    if (step.waves[d].points > 0) k_squared += std::pow(std::min(at[d], step.waves[d].points - at[d]), 2);
  }
  return k_squared == 0 ? 0 : -1 / k_squared;
}

Block expected_result(const Transform& step, const Bytes& bytes) {
  Box box = step.source.front().box;
  for (const Pass& pass : step.passes) box = with_range(box, pass.dim, 0, pass.length);
  Block block{box.lo, Field(box.extents())};
  for (const View& view : step.source) {
    for_each_index(view.box, [&](const Coord& at) { block[at] = step.scale * read(bytes, view, at); });
  }
  for (const Pass& pass : passes_in_order(step))
    transform_lines(block.field, pass, step.action == Action::inverse, step.conjugates_factor);
  if (step.action <= Action::inverse) return block;
  const Pass& pass = step.passes.front();
  for_each_index(with_range(box, pass.dim, 0, pass.bins()),
                 [&](const Coord& at) { block[at] *= factor_at(step, bytes, at); });
  transform_lines(block.field, pass, true, step.conjugates_factor);
  return block;
}

// A copy or a clear is a transform without passes.
Transform as_transform(const Step& step) {
  if (const auto* transform = std::get_if<Transform>(&step.work)) return *transform;
  if (const auto* clear = std::get_if<Clear>(&step.work)) {
    return {.source = {clear->target}, .target = {clear->target}, .scale = 0};
  }
  const auto& copy = std::get<Copy>(step.work);
  View source = copy.source;
  source.box = copy.target.box;
  return {
      .precision = source.element.scalar, .source = {source}, .target = {copy.target}, .scale = copy.scale};
}

::testing::AssertionResult compare(const Transform& step, Bytes before, Bytes after) {
  Block expected = expected_result(step, before);
  double error = 0;
  double norm = 0;
  for (const View& view : step.target) {
    for_each_index(view.box,
                   [&](const Coord& at) { error += std::norm(read(after, view, at) - expected[at]); });
  }
  // Rounding errors follow the size of the whole lines, whatever part of them is kept.
  for (const Value& value : expected.field.values) norm += std::norm(value);
  const double slack = step.action == Action::poisson ? 20 : step.action == Action::convolve ? 3 : 1;
  const double tolerance = slack * (step.precision == Scalar::float32 ? 4e-7 : 2e-15);
  if (!(std::sqrt(error) <= tolerance * std::sqrt(norm))) {
    return ::testing::AssertionFailure() << "the relative error is " << std::sqrt(error / norm);
  }

  std::vector<View> free = step.target;
  if (step.may_overwrite_source) free.insert(free.end(), step.source.begin(), step.source.end());
  for (const View& view : free) {
    for_each_index(view.box, [&](const Coord& at) {
      std::memcpy(&after[byte_of(view, at)], &before[byte_of(view, at)], view.element.bytes());
    });
  }
  const auto changed = std::ranges::mismatch(before, after).in1;
  if (changed == before.end()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure()
         << "byte " << changed - before.begin() << " lies outside the target, but changed";
}

class Misaligned final : public Allocation {
 public:
  Misaligned(std::unique_ptr<Allocation> whole, Index bytes) : whole_(std::move(whole)), bytes_(bytes) {}
  std::byte* base(int rank) const override { return whole_->base(rank) + bytes_; }
  Index held_bytes() const override { return whole_->held_bytes(); }

 private:
  std::unique_ptr<Allocation> whole_;
  Index bytes_;
};

}  // namespace

::testing::AssertionResult carries_out(Device& device, const Step& step, Index misalignment) {
  const Transform work = as_transform(step);
  std::vector<View> inputs = work.source;
  if (work.factor) inputs.push_back(*work.factor);
  Index end = 0;
  for (const auto* views : {&std::as_const(inputs), &work.target}) {
    for (const View& view : *views) end = std::max(end, view.offset + view.span_bytes());
  }
  // Scratch lies behind the views, before a margin that must stay as it is.
  const Index scratch_start = round_up(end + margin_bytes, 256);
  const Index scratch_bytes = work.passes.empty() ? 0 : device.scratch_bytes(work);
  const Index size = round_up(scratch_start + scratch_bytes + margin_bytes, 4);
  Memory memory;
  memory.buffers.push_back(
      std::make_shared<Misaligned>(device.allocate({"all", size + misalignment}), misalignment));
  memory.scratch = memory.buffers[0]->base(0) + scratch_start;
  const View all{0, 0, 0, {}, whole({1, 1, 1, size / 4}), dense_strides({1, 1, 1, size / 4})};
  const std::unique_ptr<Task> task = device.prepare(step, memory);

  std::minstd_rand random(size);
  for (int run = 0; run < 2; run++) {
    Bytes before(size, std::byte{0xff});
    for (const View& view : inputs) randomise(before, view, random);
    device.upload(dense_block(before.data(), all.element, all.box), all, memory);
    task->run({memory, device.own_stream()});
    Bytes after(size);
    device.download(all, memory, dense_block(after.data(), all.element, all.box));
    std::fill_n(after.begin() + scratch_start, scratch_bytes, std::byte{0xff});
    if (auto result = compare(work, std::move(before), std::move(after)); !result)
      return result << " in run " << run;
    // Only a launch with counters has a past.
    if (work.passes.size() < 2) break;
  }
  return ::testing::AssertionSuccess();
}

}  // namespace fftbench::testing
