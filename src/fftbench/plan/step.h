// The steps of a plan. A rank carries them out in order; only an exchange goes on in the background.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "geometry/waves.h"
#include "plan/strategy.h"
#include "plan/view.h"

namespace fftbench {

struct Pass {
  int dim = inner_dim;
  Index length = 1;
  bool real = false;  // `length` real values on the field's side, length / 2 + 1 bins on the spectrum's.
  AxisKind kind = AxisKind::fft;  // A real kind takes real and imaginary parts alike, and is never `real`.
  int end_weights = 0;  // How often a real kind weighs its ends: once for norm "ortho", twice for an adjoint.
  Index dropped = 0;    // The bins of the highest wave numbers, which the spectrum's side lacks.
  bool differentiates = false;  // Bins are multiplied by i k before the inverse.

  Index bins() const { return real ? length / 2 + 1 : length; }
  Index kept() const { return bins() - dropped; }

  // Whether it is a complex FFT between two maps: see line_maps.h.
  bool is_mapped() const { return kind != AxisKind::fft || (!real && dropped > 0); }
  Index fft_length() const {
    return kind == AxisKind::dct1 || kind == AxisKind::dst1 ? period_of(kind, length) : length;
  }

  bool is_plain() const { return kind == AxisKind::fft && dropped == 0 && !differentiates; }
  auto operator<=>(const Pass&) const = default;
};

enum class Action {
  forward,   // The passes in order, with exponent -1.
  inverse,   // The passes in reverse order, with exponent +1, unnormalised.
  convolve,  // One pass: forward, times `factor`, inverse.
  poisson,   // One pass: forward, times -1 / |k|^2 (0 at k = 0), inverse.
};

// One trip through memory: FFTs along one or more dimensions, from `source` to `target`, times `scale`.
//
// - Each side is one view, or several that follow each other along the dimension of the last of `passes`,
//   each with its own strides and owner. With several passes, only a native step may have pieces, and
//   those of its field follow each other along the first pass instead. No view is empty. Each side has one
//   element type, in `precision`.
// - Along a pass's dimension a side starts at 0. It may end early: missing input is zero, and output past the
//   end is dropped. A pass that isn't plain has all that it keeps. Along the other dimensions all views
//   have the same range.
// - Only real kinds come before a real pass. Its inverse ignores the imaginary parts of bins 0 and length
// / 2.
// - Native steps have one pass, or two of which the first is along the inner dimension. Vendor steps have
//   one, except on the GPU, where a whole local transform may be one step, inner dimension first.
// - The sides may overlap, but only so that each line (each plane, with two passes) overwrites its own input.
struct Transform {
  Action action = Action::forward;
  Engine engine = Engine::native;
  Scalar precision = Scalar::float32;
  std::vector<Pass> passes;
  std::vector<View> source;
  std::vector<View> target;
  double scale = 1;
  bool may_overwrite_source = false;

  // For convolve: complex, in `precision`, covering every bin. Its stride is 0 where it is broadcast, and
  // that may be along the inner dimension too. For a plain complex pass it may be real instead. It is then
  // even, and ends at bin length / 2: bin k has the value of bin length - k.
  std::optional<View> factor;
  bool conjugates_factor = false;  // For an adjoint.

  std::array<Waves, dims> waves{};  // For poisson, and for a pass that differentiates.

  // Later or earlier passes mix all of the lines, so one may take on the rounding errors of another.
  bool lines_are_coupled = false;
  bool columns_are_coupled = false;  // The same for lines that differ only in dimensions after theirs.

  // The target is part of a large array that is neither in the cache nor read again soon.
  bool target_is_cold = false;
};

// Whether the data is complex once the step's first pass has transformed it.
inline bool is_complex_between_passes(const Transform& step) {
  return step.passes.front().real ||
         (step.action == Action::inverse ? step.target : step.source).front().element.complex;
}

// target = source * scale. The views have equal extents, and are the same or don't overlap; their boxes
// may differ. One of them may be in pinned host memory, and then the scale is 1.
struct Copy {
  View source;
  View target;
  double scale = 1;
  bool adds = false;  // target += source, with a scale of 1.
};

// target = 0.
struct Clear {
  View target;
};

// Between values and the narrow wire's form of them: see kernels/wire.h. Both lie where the rank computes.
struct Coding {
  View values;
  View coded;  // Flat.
  int bits = 0;
  bool encodes = false;
  std::array<bool, dims> separates{};  // Values that differ in such a dimension never share a scale.
};

// NCCL copies byte by byte from any other address.
constexpr Index message_alignment = 16;

// A flat view of this rank's, to or from another rank. Its offset and its bytes, which are never 0, are
// multiples of message_alignment.
struct Message {
  int peer = 0;
  View view;
};

// Starts messages and copies, which go on in the background. Every rank has the same exchanges in the same
// order, even with nothing to do.
//
// Two ranks have one message each way at most; only Strategy::message_limit_bytes cuts it into several. The
// sends lie in one buffer, and so do the receives.
struct Exchange {
  int id = 0;  // Counts from 0 within a program.
  std::vector<Message> sends;
  std::vector<Message> receives;
  std::vector<Copy> copies;  // Between flat views on two GPUs of a node.

  // On every rank, so that a blocking call loses nothing.
  bool awaited_at_once = false;

  // Where a node's messages are combined: those of the rank that carries most, for which the others wait.
  Index busiest_bytes = 0;
  Index busiest_messages = 0;

  // For a narrow wire: the values that the messages hold, without their padding, and in the same order.
  std::vector<Message> sent_boxes;
  std::vector<Message> received_boxes;
};

// MPI_Alltoallv counts the distance between messages in `int`, which reaches 32 GiB at the usual limit.
inline bool is_beyond_alltoallv(const Exchange& exchange, Index message_limit_bytes) {
  const auto lie_far_apart = [&](const std::vector<Message>& messages) {
    if (messages.empty()) return false;
    const auto offset = [](const Message& message) { return message.view.offset; };
    const auto [lowest, highest] = std::ranges::minmax(messages, std::less(), offset);
    return offset(highest) - offset(lowest) >= 2 * message_alignment * message_limit_bytes;
  };
  return lie_far_apart(exchange.sends) || lie_far_apart(exchange.receives);
}

// Waits until this rank's part of that exchange is done.
struct Await {
  int id = 0;
};

// Later steps wait until every rank of the node has finished all earlier ones, and see their stores.
struct Fence {};

struct Step {
  std::string name;  // The phase that it counts toward, such as "fft zy" or "exchange x".
  std::variant<Transform, Copy, Clear, Coding, Exchange, Await, Fence> work;
};

using Program = std::vector<Step>;

}  // namespace fftbench
