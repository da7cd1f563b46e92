#include "cuda/stream_fence.h"

#include "cuda/allocations.h"
#include "mpi/communicator.h"

namespace fftbench {
namespace {

constexpr Index count_bytes = sizeof(cuuint32_t);

void enqueue(std::vector<CUstreamBatchMemOpParams>& operations, cudaStream_t stream) {
  constexpr std::size_t most_at_once = 255;
  for (std::size_t first = 0; first < operations.size(); first += most_at_once) {
    const auto count = static_cast<unsigned>(std::min(most_at_once, operations.size() - first));
    check_driver(driver().memory_operations(stream, count, &operations[first], 0),
                 "order the node's GPUs by stream memory operations, which the backend peer needs");
  }
}

}  // namespace

StreamFence::StreamFence(const GpuContext& context) : rank_(context.node_ranks[context.node.rank()]) {
  const Communicator& node = context.node;
  Stream stream;
  node.together([&] { stream = make_stream(); });
  counts_ = allocate_shared({"fence", node.size() * count_bytes, Space::shared}, context, stream.get());
  const auto address = [&](int owner, int writer) {
    return reinterpret_cast<CUdeviceptr>(counts_->base(context.node_ranks[owner]) + writer * count_bytes);
  };
  for (int turn = 1; turn < node.size(); turn++) {
    const int other = (node.rank() + turn) % node.size();
    // By default a write comes after a fence that makes all earlier stores visible.
    auto& write = writes_.emplace_back().writeValue;
    write.operation = CU_STREAM_MEM_OP_WRITE_VALUE_32;
    write.address = address(other, node.rank());
    write.flags = CU_STREAM_WRITE_VALUE_DEFAULT;
    auto& wait = waits_.emplace_back().waitValue;
    wait.operation = CU_STREAM_MEM_OP_WAIT_VALUE_32;
    wait.address = address(node.rank(), other);
    wait.flags = CU_STREAM_WAIT_VALUE_GEQ;  // It compares cyclically, so the count may wrap.
  }
}

void StreamFence::signal(cudaStream_t stream) {
  count_++;
  for (auto& write : writes_) write.writeValue.value = count_;
  enqueue(writes_, stream);
}

void StreamFence::await(cudaStream_t stream) {
  for (auto& wait : waits_) wait.waitValue.value = count_;
  enqueue(waits_, stream);
}

bool StreamFence::has_all_signals(cudaStream_t stream) const {
  std::vector<cuuint32_t> counts(waits_.size() + 1);
  check_cuda(cudaMemcpyAsync(counts.data(), counts_->base(rank_), std::ssize(counts) * count_bytes,
                             cudaMemcpyDefault, stream),
             "read a fence");
  wait_for(stream);
  return std::ranges::count(counts, count_) == std::ssize(waits_);
}

}  // namespace fftbench
