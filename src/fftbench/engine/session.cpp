#include "engine/session.h"

namespace fftbench {

Machinery::Machinery(const Choice& choice, Job& job) : memory(footprint(choice.plan, choice.strategy)) {
  const Communicator& world = job.world();
  world.together([&] { device = job.make_device(choice.strategy, job.communicators()); });
  world.together([&] { memory.scratch_bytes = scratch_bytes(choice.plan, *device); });
  world.together([&] { transport = job.make_transport(choice.strategy, job.communicators()); });
  transport->connect(choice.plan);
}

Session::Session(Choice choice, Job& job, const ExtraMemory& extra) : machinery_(choice, job) {
  const DeviceKind kind = choice.strategy.device;
  const bool has_grown =
      machinery_.memory.scratch_bytes > footprint(choice.plan, choice.strategy).scratch_bytes;
  // On a GPU, cuFFT's plans and NCCL's connections have taken memory of their own by now.
  if (kind == DeviceKind::gpu || job.world().any(has_grown))
    require_memory(memory_need(machinery_.memory, kind, extra), choice.problem, job);
  bound_.emplace(std::move(choice.plan), device(), *machinery_.transport,
                 [&](const std::function<void()>& work) { job.world().together(work); });
}

}  // namespace fftbench
