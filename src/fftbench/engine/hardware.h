// What a plan runs on: a device and a transport. Making and destroying it is collective.
#pragma once

#include "engine/job.h"
#include "exec/prepared_plan.h"

namespace fftbench {

struct Hardware : Immovable {
  // The job and the communicators must outlive it.
  Hardware(const Strategy& strategy, Job& job, Communicators ranks) : job(job), ranks(ranks) {
    device = job.make_device(strategy, ranks);
    together([&] { transport = job.make_transport(strategy, ranks); });
    device->set_progress_hook([this] { transport->progress(); });
  }

  ~Hardware() { device->set_progress_hook({}); }

  Job& job;
  const Communicators ranks;
  const Together together = [this](const std::function<void()>& work) { ranks.world.together(work); };
  std::unique_ptr<Device> device;
  std::unique_ptr<Transport> transport;
};

}  // namespace fftbench
