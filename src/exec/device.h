// The seam to where a rank computes. Everything that allocates or plans happens before the first run.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "geometry/host_block.h"
#include "plan/plan.h"
#include "support/immovable.h"

namespace fftbench {

// A buffer's memory, aligned to at least 256 bytes. Freeing a shared one is collective within the node.
class Allocation : Immovable {
 public:
  virtual ~Allocation() = default;
  // `rank` is this rank or, for a shared buffer, any rank of the node.
  virtual std::byte* base(int rank) const = 0;
  // What this rank really took from the system for it.
  virtual Index held_bytes() const = 0;
};

// Turns views into addresses.
struct Memory {
  std::vector<std::unique_ptr<Allocation>> buffers;
  std::vector<Space> spaces;
  std::byte* scratch = nullptr;  // Room for the largest scratch_bytes; steps never run at the same time.
  Index scratch_bytes = 0;

  std::byte* address(const View& view) const { return buffers[view.buffer]->base(view.owner) + view.offset; }
};

// A step that is ready to run. Running allocates nothing; on a GPU it only enqueues.
class Task : Immovable {
 public:
  virtual ~Task() = default;
  virtual void run() = 0;
};

class Device : Immovable {
 public:
  virtual ~Device() = default;

  // Collective within the node for a shared buffer. Throws MachineError.
  virtual std::unique_ptr<Allocation> allocate(const Buffer& buffer) = 0;

  // The exact work area that the step needs. It is asked before anything is allocated.
  virtual Index scratch_bytes(const Transform& step) = 0;

  // Comes before the plan's first `prepare`, so that its kernels can be compiled side by side.
  virtual void anticipate(const Plan& /*plan*/) {}

  // For a Transform, Copy or Clear. It may run the step to time it, so no buffer holds data yet. Equal plans
  // and kernels are made once, since a program may have hundreds of like steps.
  virtual std::unique_ptr<Task> prepare(const Step& step, const Memory& memory) = 0;

  // One task that replays these, such as a CUDA graph; null where that wouldn't help.
  virtual std::unique_ptr<Task> combine(std::span<Task* const> /*tasks*/) { return nullptr; }

  // Bytes of twiddles and other tables that prepared tasks hold now, where the rank computes.
  virtual Index table_bytes() const = 0;

  // Returns when all work is done.
  virtual void synchronize() = 0;

  // Whether the host can use local buffers directly.
  virtual bool host_addressable() const = 0;

  // Synchronous copies of host.box, which lies within the view's box and has the same element type.
  virtual void upload(const HostBlock& host, const View& view, const Memory& memory) = 0;
  virtual void download(const View& view, const Memory& memory, const HostBlock& host) = 0;

  // A device that computes on the calling thread calls this now and then, so that messages keep moving.
  virtual void set_progress_hook(const std::function<void()>& /*hook*/) {}
};

}  // namespace fftbench
