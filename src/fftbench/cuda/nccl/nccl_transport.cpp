// Exchanges by NCCL, on a stream of their own, so that one chunk travels while another is computed.
//
// An exchange is one group, with one send and one receive for each peer. NCCL splits a group that has many
// more, perhaps at different places on different ranks, and then deadlocks.
#include <set>

#include "cuda/background.h"
#include "cuda/gpu.h"
#include "cuda/nccl/nccl_communicator.h"
#include "cuda/nccl_version.h"
#include "cuda/tasks.h"
#include "mpi/communicator.h"
#include "mpi/waiting.h"

namespace fftbench {
namespace {

template <class AddressOf>
void enqueue(const Exchange& exchange, const char* name, AddressOf address_of, NcclCommunicator& nccl) {
  const Waiting waiting(name);  // The first message to a peer blocks until the two have connected.
  nccl.enqueue_group([&](ncclComm_t comm) {
    ncclResult_t status = ncclSuccess;
    for (const auto& [peer, view] : exchange.sends) {
      if (status == ncclSuccess)
        status = ncclSend(address_of(view), view.bytes(), ncclUint8, peer, comm, nccl.stream());
    }
    for (const auto& [peer, view] : exchange.receives) {
      if (status == ncclSuccess)
        status = ncclRecv(address_of(view), view.bytes(), ncclUint8, peer, comm, nccl.stream());
    }
    return status;
  });
}

struct Peers {
  std::set<int> receivers;
  std::set<int> senders;
};

// One short message for each new pair of ranks that the plan has any between, all within one buffer.
Exchange greetings(const Plan& plan, Peers& met) {
  std::set<int> receivers;
  std::set<int> senders;
  for (const Program* program : plan.programs()) {
    for (const Step& step : *program) {
      const auto* exchange = std::get_if<Exchange>(&step.work);
      if (exchange == nullptr) continue;
      for (const Message& message : exchange->sends) receivers.insert(message.peer);
      for (const Message& message : exchange->receives) senders.insert(message.peer);
    }
  }
  Exchange exchange;
  const auto room = [&](std::size_t number) {
    return flat_view(0, plan.rank, static_cast<Index>(number) * message_alignment, message_alignment);
  };
  for (const int peer : receivers) {
    if (met.receivers.insert(peer).second) exchange.sends.push_back({peer, room(0)});
  }
  for (const int peer : senders) {
    if (met.senders.insert(peer).second)
      exchange.receives.push_back({peer, room(exchange.receives.size() + 1)});
  }
  return exchange;
}

class NcclTransfer final : public Transfer {
 public:
  NcclTransfer(const Exchange& exchange, std::string name, NcclCommunicator& nccl)
      : exchange_(exchange), name_(std::move(name)), nccl_(nccl), background_(nccl.stream()) {}

  void start(const Call& call) override {
    if (is_empty()) return;
    const ProfileRange range(name_);
    const auto address_of = [&](const View& view) { return call.memory.address(view); };
    background_.start(stream_of(call),
                      [&](cudaStream_t /*stream*/) { enqueue(exchange_, name_.c_str(), address_of, nccl_); });
  }

  void wait(const Call& call) override {
    if (!is_empty()) background_.join(stream_of(call));
  }

  bool stream_ordered() const override { return true; }

 private:
  bool is_empty() const { return exchange_.sends.empty() && exchange_.receives.empty(); }

  const Exchange& exchange_;
  std::string name_;
  NcclCommunicator& nccl_;
  Background background_;
};

class NcclTransport final : public Transport {
 public:
  NcclTransport(const Communicator& world, std::shared_ptr<NcclCommunicator> nccl)
      : world_(world), nccl_(std::move(nccl)) {}

  // NCCL allocates its buffers for a peer with the first message: gigabytes in all, on a large node.
  void connect(const Plan& plan) override {
    const Exchange exchange = greetings(plan, met_);
    DeviceMemory memory;
    world_.together([&] {
      memory =
          allocate_device((std::ssize(exchange.receives) + 1) * message_alignment, "NCCL's first messages");
    });
    if (exchange.sends.empty() && exchange.receives.empty()) return;
    const auto address_of = [&](const View& view) { return memory.get() + view.offset; };
    enqueue(exchange, "NCCL to connect the ranks", address_of, *nccl_);
    check_cuda(poll(nccl_->stream(), gpu_wait, [&] { progress(); }), "connect the ranks");
  }

  std::unique_ptr<Transfer> prepare(const Exchange& exchange, const std::string& name) override {
    return std::make_unique<NcclTransfer>(exchange, name, *nccl_);
  }

  void progress() override {
    constexpr unsigned polls_per_check = 1024;
    if (++polls_ % polls_per_check == 0) nccl_->check_health();
  }

 private:
  const Communicator& world_;
  std::shared_ptr<NcclCommunicator> nccl_;
  Peers met_;
  unsigned polls_ = 0;
};

}  // namespace

std::string nccl_unusable_reason(const Communicator& world) {
  return refusal_of([&] { world.together(nccl_version); });
}

std::shared_ptr<NcclCommunicator> start_nccl(const Communicator& world) {
  return std::make_shared<NcclCommunicator>(world);
}

std::unique_ptr<Transport> make_nccl_transport(const Communicator& world,
                                               const std::shared_ptr<NcclCommunicator>& nccl) {
  return std::make_unique<NcclTransport>(world, nccl);
}

}  // namespace fftbench
