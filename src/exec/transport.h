// The seam to the other ranks.
#pragma once

#include <memory>

#include "exec/device.h"

namespace fftbench {

// An exchange that is ready to run, any number of times. Several may be under way at once.
class Transfer : Immovable {
 public:
  virtual ~Transfer() = default;
  virtual void start() = 0;
  virtual void wait() = 0;
};

class Transport : Immovable {
 public:
  virtual ~Transport() = default;

  // Every rank prepares the same exchanges in the same order. `name` is for messages and profiles.
  virtual std::unique_ptr<Transfer> prepare(const Exchange& exchange, const std::string& name,
                                            const Memory& memory) = 0;

  // A barrier within the node that orders loads and stores. The device is idle.
  virtual void fence() = 0;

  // True if start and wait are ordered with the device's work by themselves, as NCCL's are by events.
  // Otherwise the device is synchronized before each start.
  virtual bool stream_ordered() const { return false; }

  // Lets the transfers under way advance, without blocking.
  virtual void progress() {}
};

}  // namespace fftbench
