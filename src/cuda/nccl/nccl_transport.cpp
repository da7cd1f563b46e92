// Exchanges by NCCL, on a stream of their own. Events order them with the device's work, so the host never
// waits, and one chunk travels while another is computed.
#include "cuda/gpu.h"
#include "cuda/gpu_device.h"
#include "cuda/nccl/nccl_communicator.h"
#include "mpi/communicator.h"
#include "mpi/watchdog.h"

namespace fftbench {
namespace {

struct Run {
  std::byte* data;
  std::size_t bytes;
  int peer;
};

std::vector<Run> runs_of(const std::vector<Message>& messages, const Memory& memory) {
  std::vector<Run> runs;
  for (const Message& message : messages) {
    std::byte* first = memory.address(message.view);
    const auto bytes = static_cast<std::size_t>(message.run_elements * message.view.element.bytes());
    for_each_run(message.view, message.run_elements, [&](Index offset) {
      runs.push_back({first + offset, bytes, message.peer});
    });
  }
  return runs;
}

struct Link {
  std::shared_ptr<NcclCommunicator> nccl;
  cudaStream_t compute_stream = nullptr;
  Stream stream;
};

class NcclTransfer final : public Transfer {
 public:
  NcclTransfer(const Exchange& exchange, std::string name, const Memory& memory, const Link& link)
      : link_(link),
        name_(std::move(name)),
        sends_(runs_of(exchange.sends, memory)),
        receives_(runs_of(exchange.receives, memory)) {}

  void start() override {
    if (is_empty()) return;
    const ProfileRange range(name_);
    check_cuda(cudaEventRecord(ready_.get(), link_.compute_stream), "record an event");
    check_cuda(cudaStreamWaitEvent(link_.stream.get(), ready_.get(), 0), "order two streams");
    {
      // The first message to a peer blocks here until the two have connected.
      const Waiting waiting(name_.c_str());
      link_.nccl->check(enqueue(link_.nccl->handle()), "start an exchange");
    }
    check_cuda(cudaEventRecord(done_.get(), link_.stream.get()), "record an event");
  }

  void wait() override {
    if (is_empty()) return;
    check_cuda(cudaStreamWaitEvent(link_.compute_stream, done_.get(), 0), "order two streams");
  }

 private:
  bool is_empty() const { return sends_.empty() && receives_.empty(); }

  // The group is closed after an error too, as NCCL requires.
  ncclResult_t enqueue(ncclComm_t comm) const {
    ncclResult_t status = ncclGroupStart();
    if (status != ncclSuccess) return status;
    cudaStream_t stream = link_.stream.get();
    for (const Run& run : sends_) {
      if (status == ncclSuccess) status = ncclSend(run.data, run.bytes, ncclUint8, run.peer, comm, stream);
    }
    for (const Run& run : receives_) {
      if (status == ncclSuccess) status = ncclRecv(run.data, run.bytes, ncclUint8, run.peer, comm, stream);
    }
    const ncclResult_t end = ncclGroupEnd();
    return status == ncclSuccess ? end : status;
  }

  const Link& link_;
  std::string name_;
  std::vector<Run> sends_;
  std::vector<Run> receives_;
  Event ready_ = make_event();
  Event done_ = make_event();
};

class NcclTransport final : public Transport {
 public:
  NcclTransport(const Communicator& world, GpuDevice& device, bool shared_gpu)
      : world_(world), link_{NcclCommunicator::of(world, shared_gpu), device.stream()} {
    // Urgent, so that its kernels start as soon as a transform's blocks make room.
    world.together([&] { link_.stream = make_stream(true); });
    device.set_health_check([nccl = link_.nccl] { nccl->check_health(); });
  }

  std::unique_ptr<Transfer> prepare(const Exchange& exchange, const std::string& name,
                                    const Memory& memory) override {
    return std::make_unique<NcclTransfer>(exchange, name, memory, link_);
  }

  void fence() override { world_.barrier("a fence"); }
  bool stream_ordered() const override { return true; }

 private:
  const Communicator& world_;
  Link link_;
};

}  // namespace

std::string nccl_unusable_reason(const Communicator& /*world*/) { return ""; }

std::unique_ptr<Transport> make_nccl_transport(const Communicator& world, Device& device, bool shared_gpu) {
  return std::make_unique<NcclTransport>(world, dynamic_cast<GpuDevice&>(device), shared_gpu);
}

}  // namespace fftbench
