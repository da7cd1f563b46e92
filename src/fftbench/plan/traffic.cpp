#include "plan/traffic.h"

#include "plan/cpu_limits.h"
#include "plan/gpu_limits.h"

namespace fftbench {

Footprint footprint(const Plan& plan, const Strategy& strategy) {
  Footprint total;
  for (const Buffer& buffer : plan.buffers) {
    if (&buffer - plan.buffers.data() == kernel_buffer) continue;  // The output's room can hold it.
    (buffer.space == Space::pinned ? total.staging_bytes : total.buffer_bytes) += buffer.bytes;
    if (buffer.space == Space::shared) total.shared_bytes += buffer.bytes;
  }
  for (const Program* program : plan.programs()) {
    for (const Step& step : *program) {
      const auto* work = std::get_if<Transform>(&step.work);
      if (work == nullptr) continue;
      const Index bytes = strategy.device == DeviceKind::gpu ? gpu_scratch_estimate(*work)
                                                             : cpu_scratch_estimate(*work, strategy.threads);
      total.scratch_bytes = std::max(total.scratch_bytes, bytes);
    }
  }
  return total;
}

Index Traffic::exchanged_bytes() const {
  Index bytes = 0;
  for (const auto& entry : message_bytes) bytes += entry.second;
  for (const auto& entry : neighbour_bytes) bytes += entry.second;
  return bytes;
}

Traffic traffic(const Program& program, int rank, const std::string& phase) {
  Traffic total;
  const auto touch = [&](const View& view) {
    total.memory_bytes += view.bytes();
    if (view.owner != rank) total.neighbour_bytes[view.owner] += view.bytes();
  };
  for (const Step& step : program) {
    if (!phase.empty() && step.name != phase) continue;
    if (const auto* transform = std::get_if<Transform>(&step.work)) {
      std::ranges::for_each(transform->source, touch);
      std::ranges::for_each(transform->target, touch);
      if (transform->factor)
        total.memory_bytes += std::min(transform->factor->bytes(), transform->factor->span_bytes());
    } else if (const auto* copy = std::get_if<Copy>(&step.work)) {
      touch(copy->source);
      touch(copy->target);
    } else if (const auto* clear = std::get_if<Clear>(&step.work)) {
      touch(clear->target);
    } else if (const auto* coding = std::get_if<Coding>(&step.work)) {
      touch(coding->values);
      touch(coding->coded);
    } else if (const auto* exchange = std::get_if<Exchange>(&step.work)) {
      for (const Message& message : exchange->sends)
        total.message_bytes[message.peer] += message.view.bytes();
      for (const Copy& moved : exchange->copies)
        total.neighbour_bytes[(moved.source.owner != rank ? moved.source : moved.target).owner] +=
            moved.source.bytes();
    }
  }
  return total;
}

}  // namespace fftbench
