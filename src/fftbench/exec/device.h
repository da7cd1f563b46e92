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

// A buffer's memory, aligned to at least 256 bytes. On a GPU, freeing a shared one is collective.
class Allocation : Immovable {
 public:
  virtual ~Allocation() = default;
  // `rank` is this rank or, for a shared buffer, any rank of the node.
  virtual std::byte* base(int rank) const = 0;
  // Gives up the reach of the other ranks' parts. Once all have, freeing it is not collective.
  virtual void close_neighbours() {}

  // What this rank really took from the system for it.
  virtual Index held_bytes() const = 0;
};

// The buffers of one call, by role. Each has the size and the space that the plan asks for.
struct Memory {
  std::vector<std::shared_ptr<Allocation>> buffers;
  std::byte* scratch = nullptr;  // Room for the largest scratch_bytes; steps never run at the same time.
  Index scratch_bytes = 0;

  std::byte* address(const View& view) const { return buffers[view.buffer]->base(view.owner) + view.offset; }
};

// A cudaStream_t; unused on the CPU.
using StreamHandle = void*;

// Where one call works. The next may bring other buffers and another stream, once this one is done or in that
// stream's order.
struct Call {
  const Memory& memory;
  StreamHandle stream = nullptr;
};

// Whether a device carries it out, and no transport.
inline bool is_local(const Step& step) {
  return !std::holds_alternative<Exchange>(step.work) && !std::holds_alternative<Await>(step.work) &&
         !std::holds_alternative<Fence>(step.work);
}

// A step that is ready to run. Running allocates nothing; on a GPU it only enqueues.
class Task : Immovable {
 public:
  virtual ~Task() = default;
  virtual void run(const Call& call) = 0;
};

class Device : Immovable {
 public:
  virtual ~Device() = default;

  // Announces the buffers that are about to be allocated, so that they can share one block. Throws
  // MachineError.
  virtual void reserve(std::span<const Buffer> /*buffers*/) {}

  // Collective within the node for a shared buffer. Throws MachineError.
  virtual std::unique_ptr<Allocation> allocate(const Buffer& buffer) = 0;

  // The exact work area that the step needs. It is asked before anything is allocated.
  virtual Index scratch_bytes(const Transform& step) = 0;

  // Comes before the plan's first `prepare`, so that its kernels can be compiled side by side.
  virtual void anticipate(const Plan& /*plan*/) {}

  // For a Transform, Copy, Clear or Coding. It may run the step on `trial` to time it, if that has buffers.
  // Equal plans and kernels are made once, since a program may have hundreds of like steps.
  virtual std::unique_ptr<Task> prepare(const Step& step, const Memory& trial) = 0;

  // One task that replays these, such as a CUDA graph; null where that wouldn't help.
  virtual std::unique_ptr<Task> combine(std::span<Task* const> /*tasks*/) { return nullptr; }

  // Bytes of twiddles and other tables that prepared tasks hold now, where the rank computes.
  virtual Index table_bytes() const = 0;

  // For a caller that has none, and for the copies below.
  virtual StreamHandle own_stream() const { return nullptr; }

  // Returns when all work on the stream is done.
  virtual void synchronize(StreamHandle /*stream*/) {}

  // Throws MachineError, without waiting, if earlier work on the stream has failed.
  virtual void check_health(StreamHandle /*stream*/) {}

  // Whether the host can use local buffers directly.
  virtual bool host_addressable() const = 0;

  // Synchronous copies of host.box, which lies within the view's box and has the same element type.
  virtual void upload(const HostBlock& host, const View& view, const Memory& memory) = 0;
  virtual void download(const View& view, const Memory& memory, const HostBlock& host) = 0;

  // A device calls this now and then while it computes or waits, so that messages keep moving.
  virtual void set_progress_hook(const std::function<void()>& /*hook*/) {}
};

}  // namespace fftbench
