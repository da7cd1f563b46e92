// Everything that the rest of the program sees of CUDA. A build without CUDA links a substitute that has no
// GPU.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "exec/transport.h"

namespace fftbench {

class Communicator;
class GpuArena;
class NcclCommunicator;

constexpr const char* vendor_engine_advice =
    R"(Set engine: "vendor" to use cuFFT in place of the native GPU kernels)";

struct GpuInfo {
  std::string unusable_reason;  // Empty if this rank has a GPU; then the rest is set.
  bool is_broken = false;       // The reason is a fault of a GPU that is there, or of its driver.
  int ordinal = 0;
  int visible_count = 0;
  std::string name;
  std::string uuid;
  Index total_bytes = 0;
  Index cache_bytes = 0;  // Its L2.
  int architecture = 0;   // The compute capability, times 10.
  double peak_memory_bytes_per_s = 0;
  bool has_nvlink = false;  // To every other GPU that the rank sees, and there are some.
};

// Picks this rank's GPU from its rank within the node and makes it current. Without one it takes the current
// GPU, and leaves the thread's context as it is. Never throws.
GpuInfo select_gpu(std::optional<int> node_rank);

// The ordinal of the calling thread's GPU. It makes no context.
int current_gpu();

// While it lives, the calling thread works in the primary context of a GPU that select_gpu has taken. Then it
// has the context that it had before, or none. Without an ordinal it does nothing. It never throws: where it
// fails, so does the next call of CUDA.
class OnGpu : Immovable {
 public:
  explicit OnGpu(std::optional<int> ordinal);
  ~OnGpu();

 private:
  [[maybe_unused]] std::optional<int> device_;
};

// The next three need an OnGpu, and throw MachineError.

struct PointerHome {
  std::optional<int> gpu;  // The ordinal of the one whose memory this is.
  bool is_mapped = false;  // Managed or pinned memory, which every GPU reaches.
};
PointerHome home_of(const void* pointer);

// Whether work on the stream would go into a graph.
bool is_capturing(StreamHandle stream);

// What is enqueued on `waiter` from now on waits for what is on `first` now. The host doesn't wait.
void make_stream_wait(StreamHandle waiter, StreamHandle first);

// A place in a stream's work, which other streams can wait for even once that stream is gone. It needs an
// OnGpu, and throws MachineError.
class StreamMark {
 public:
  void set(StreamHandle stream);
  // Nothing happens if it was never set.
  void make_wait(StreamHandle waiter) const;

 private:
  std::shared_ptr<void> event_;
};

// For a job whose MPI takes device pointers; see cuda/arena.h.
std::shared_ptr<GpuArena> make_gpu_arena(bool shared_gpu);

// With what the arena, if any, has to spare.
Index gpu_free_bytes(const GpuArena* arena = nullptr);

// What a rank's device and transports need to know of the job, which must outlive them.
struct GpuContext {
  const Communicator& node;
  std::vector<int> node_ranks;  // The world rank of each.
  int cores = 1;                // That can compile this rank's kernels.
  std::shared_ptr<GpuArena> arena;
};

// Pairs such as {"cufft", "12.0.0"}; empty in a build without CUDA.
std::vector<std::pair<std::string, std::string>> gpu_library_versions();

// Why the backend can't be used, or empty. Every rank of the communicator has a GPU and gets the same answer.
std::string nccl_unusable_reason(const Communicator& world);
std::string gpu_peer_unusable_reason(const GpuContext& context);

std::unique_ptr<Device> make_gpu_device(const GpuContext& context, Planning planning);

// All are collective. `world` has the ranks that NCCL was started on.
std::shared_ptr<NcclCommunicator> start_nccl(const Communicator& world);
std::unique_ptr<Transport> make_nccl_transport(const Communicator& world,
                                               const std::shared_ptr<NcclCommunicator>& nccl);
std::unique_ptr<Transport> make_gpu_peer_transport(const GpuContext& context,
                                                   std::unique_ptr<Transport> between_nodes);

}  // namespace fftbench
