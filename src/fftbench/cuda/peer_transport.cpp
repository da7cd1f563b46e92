// The backend peer on GPUs: fences and background copies within the node, all in the order of the streams.
// Another transport carries the messages between nodes.
#include "cuda/background.h"
#include "cuda/stream_fence.h"
#include "cuda/tasks.h"
#include "mpi/communicator.h"
#include "support/error.h"

namespace fftbench {
namespace {

class PeerTransfer final : public Transfer {
 public:
  PeerTransfer(const Exchange& exchange, std::string name, std::unique_ptr<Transfer> messages,
               cudaStream_t copy_stream)
      : copies_(exchange.copies),
        name_(std::move(name)),
        messages_(std::move(messages)),
        background_(copy_stream) {}

  void start(const Call& call) override {
    if (!copies_.empty()) {
      const ProfileRange range(name_);
      background_.start(stream_of(call), [&](cudaStream_t stream) {
        for (const Copy& copy : copies_) {
          check_cuda(cudaMemcpyAsync(call.memory.address(copy.target), call.memory.address(copy.source),
                                     copy.source.bytes(), cudaMemcpyDefault, stream),
                     "copy between two GPUs");
        }
      });
    }
    messages_->start(call);
  }

  void wait(const Call& call) override {
    if (!copies_.empty()) background_.join(stream_of(call));
    messages_->wait(call);
  }

  bool stream_ordered() const override { return messages_->stream_ordered(); }

 private:
  const std::vector<Copy>& copies_;
  std::string name_;
  std::unique_ptr<Transfer> messages_;
  Background background_;
};

class PeerTransport final : public Transport {
 public:
  PeerTransport(const GpuContext& context, std::unique_ptr<Transport> between_nodes)
      : between_nodes_(std::move(between_nodes)), fence_(context) {
    context.node.together([&] { copy_stream_ = make_stream(true); });
  }

  void connect(const Plan& plan) override { between_nodes_->connect(plan); }
  void progress() override { between_nodes_->progress(); }

  std::unique_ptr<Transfer> prepare(const Exchange& exchange, const std::string& name) override {
    return std::make_unique<PeerTransfer>(exchange, name, between_nodes_->prepare(exchange, name),
                                          copy_stream_.get());
  }

  void fence(const Call& call) override {
    fence_.signal(stream_of(call));
    fence_.await(stream_of(call));
  }

 private:
  std::unique_ptr<Transport> between_nodes_;
  StreamFence fence_;
  Stream copy_stream_;
};

}  // namespace

// Too much can stand in the way to ask about each: cgroups, containers, the links between GPUs. So it tries.
std::string gpu_peer_unusable_reason(const GpuContext& context) {
  try {
    StreamFence fence(context);
    Stream stream;
    // No rank waits for a signal before all have been given.
    context.node.together([&] {
      stream = make_stream();
      fence.signal(stream.get());
      wait_for(stream.get());
    });
    context.node.together([&] {
      if (!fence.has_all_signals(stream.get())) {
        throw MachineError(
            "the node's GPUs map each other's memory, but their stores don't arrive; turn off PCIe ACS or "
            "the IOMMU, or choose another backend");
      }
      fence.await(stream.get());
      wait_for(stream.get());
    });
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

std::unique_ptr<Transport> make_gpu_peer_transport(const GpuContext& context,
                                                   std::unique_ptr<Transport> between_nodes) {
  return std::make_unique<PeerTransport>(context, std::move(between_nodes));
}

}  // namespace fftbench
