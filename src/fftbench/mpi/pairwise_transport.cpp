// The backend mpi-p2p, and the messages between nodes of the backend peer.
#include <atomic>

#include "mpi/errors.h"
#include "mpi/message_transport.h"

namespace fftbench {
namespace {

// One tag is enough: both ends post in the same order, and messages don't overtake each other.
constexpr int exchange_tag = 100;

class PairwiseTransfer final : public MessageTransfer {
 public:
  PairwiseTransfer(MessageTransport& transport, const Exchange& exchange, const std::string& name)
      : MessageTransfer(transport, name),
        world_(transport.world()),
        sends_(staggered(exchange.sends, world_.rank(), &Message::peer)),
        receives_(exchange.receives) {
    set_request_count(sends_.size() + receives_.size());
  }

 private:
  // A long message waits for its receiver's consent, which queues behind any data on the way back. A receive
  // that is posted first lets the peer's data set off before it has heard of ours, and the two would take
  // turns.
  void post(const Memory& memory, std::span<MPI_Request> requests) override {
    MPI_Request* request = requests.data();
    for (const auto& [peer, view] : sends_) {
      check_mpi(MPI_Isend(memory.address(view), static_cast<int>(view.bytes()), MPI_BYTE, peer, exchange_tag,
                          world_.handle(), request++),
                name());
    }
    for (const auto& [peer, view] : receives_) {
      check_mpi(MPI_Irecv(memory.address(view), static_cast<int>(view.bytes()), MPI_BYTE, peer, exchange_tag,
                          world_.handle(), request++),
                name());
    }
  }

  const Communicator& world_;
  std::vector<Message> sends_;
  const std::vector<Message>& receives_;
};

class PairwiseTransport final : public MessageTransport {
 public:
  PairwiseTransport(const Communicator& world, const Communicator& node)
      : MessageTransport(world), node_(node) {}

  std::unique_ptr<Transfer> prepare(const Exchange& exchange, const std::string& name) override {
    return std::make_unique<PairwiseTransfer>(*this, exchange, name);
  }

  void fence(const Call& /*call*/) override {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    node_.barrier("the node's fence");
    std::atomic_thread_fence(std::memory_order_seq_cst);
  }

 private:
  const Communicator& node_;
};

}  // namespace

std::unique_ptr<Transfer> make_pairwise_transfer(MessageTransport& transport, const Exchange& exchange,
                                                 const std::string& name) {
  return std::make_unique<PairwiseTransfer>(transport, exchange, name);
}

std::unique_ptr<Transport> make_pairwise_transport(const Communicator& world, const Communicator& node) {
  return std::make_unique<PairwiseTransport>(world, node);
}

}  // namespace fftbench
