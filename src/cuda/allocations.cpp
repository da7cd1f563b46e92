#include "cuda/allocations.h"

#include <fmt/core.h>

#include <cstring>
#include <exception>
#include <map>

#include "mpi/communicator.h"
#include "support/error.h"

namespace fftbench {
namespace {

// A smaller allocation shares its block with others, and a handle would export all of them.
constexpr Index ipc_block_bytes = 2 << 20;

DeviceMemory zeroed(Index bytes, const Buffer& buffer, cudaStream_t stream) {
  DeviceMemory memory = allocate_device(bytes, ("the buffer '" + buffer.name + "'").c_str());
  if (!memory) return memory;
  check_cuda(cudaMemsetAsync(memory.get(), 0, bytes, stream), "clear a buffer");
  wait_for(stream);
  return memory;
}

template <class Owned>
class PrivateAllocation final : public Allocation {
 public:
  PrivateAllocation(Owned memory, Index bytes) : memory_(std::move(memory)), bytes_(bytes) {}
  std::byte* base(int /*rank*/) const override { return memory_.get(); }
  Index held_bytes() const override { return bytes_; }

 private:
  Owned memory_;
  Index bytes_;
};

class SharedAllocation final : public Allocation {
 public:
  SharedAllocation(const Buffer& buffer, const Communicator& node, const std::vector<int>& node_ranks,
                   cudaStream_t stream)
      : node_(node), bytes_(buffer.bytes) {
    std::string handle;
    node.together([&] {
      memory_ = zeroed(round_up(bytes_, ipc_block_bytes), buffer, stream);
      if (memory_ && node.size() > 1) handle = export_handle();
    });
    const std::vector<std::string> handles = node.all_gather(handle);
    node.together([&] {
      for (int rank = 0; rank < node.size(); rank++) {
        bases_[node_ranks[rank]] = rank == node.rank() ? memory_.get() : import_handle(handles[rank]);
      }
    });
  }

  // Memory must outlive its mappings. After an error the other ranks may never come.
  ~SharedAllocation() override {
    mappings_.clear();
    if (std::uncaught_exceptions() == 0) node_.barrier("the node's ranks to unmap a GPU buffer");
  }

  std::byte* base(int rank) const override { return bases_.at(rank); }
  Index held_bytes() const override { return bytes_; }

 private:
  static void check_ipc(cudaError_t status) {
    if (status == cudaSuccess) return;
    cudaGetLastError();
    throw MachineError(fmt::format(
        "the node's ranks can't map each other's GPU memory by CUDA IPC ({}); let every rank see all of the "
        "node's GPUs (srun --gpus-per-node, or --gpu-bind=none), or choose another backend",
        cudaGetErrorString(status)));
  }

  std::string export_handle() const {
    cudaIpcMemHandle_t handle{};
    check_ipc(cudaIpcGetMemHandle(&handle, memory_.get()));
    return {reinterpret_cast<const char*>(&handle), sizeof handle};
  }

  std::byte* import_handle(const std::string& text) {
    if (text.empty()) return nullptr;
    cudaIpcMemHandle_t handle{};
    std::memcpy(&handle, text.data(), sizeof handle);
    void* address = nullptr;
    check_ipc(cudaIpcOpenMemHandle(&address, handle, cudaIpcMemLazyEnablePeerAccess));
    return mappings_.emplace_back(static_cast<std::byte*>(address)).get();
  }

  const Communicator& node_;
  Index bytes_;
  DeviceMemory memory_;
  std::vector<Owner<std::byte*, cudaIpcCloseMemHandle>> mappings_;
  std::map<int, std::byte*> bases_;
};

}  // namespace

std::unique_ptr<Allocation> allocate_local(const Buffer& buffer, cudaStream_t stream) {
  return std::make_unique<PrivateAllocation<DeviceMemory>>(zeroed(buffer.bytes, buffer, stream),
                                                           buffer.bytes);
}

std::unique_ptr<Allocation> allocate_pinned(const Buffer& buffer) {
  using PinnedMemory = Owner<std::byte*, cudaFreeHost>;
  void* memory = nullptr;
  if (buffer.bytes > 0) {
    if (cudaHostAlloc(&memory, buffer.bytes, cudaHostAllocMapped) != cudaSuccess) {
      throw MachineError(
          fmt::format("{} bytes of host memory can't be pinned for staging ({}); use a smaller shape, more "
                      "chunks, or the "
                      "backend nccl",
                      buffer.bytes, cudaGetErrorString(cudaGetLastError())));
    }
    std::memset(memory, 0, buffer.bytes);
  }
  return std::make_unique<PrivateAllocation<PinnedMemory>>(PinnedMemory(static_cast<std::byte*>(memory)),
                                                           buffer.bytes);
}

std::unique_ptr<Allocation> allocate_shared(const Buffer& buffer, const Communicator& node,
                                            const std::vector<int>& node_ranks, cudaStream_t stream) {
  return std::make_unique<SharedAllocation>(buffer, node, node_ranks, stream);
}

}  // namespace fftbench
