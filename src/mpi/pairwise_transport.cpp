// The backend mpi-p2p, and the messages between nodes of the backend peer.
#include <algorithm>

#include "mpi/errors.h"
#include "mpi/message_transport.h"

namespace fftbench {
namespace {

// One tag is enough: both ends post in the same order, and messages don't overtake each other.
constexpr int exchange_tag = 100;

class PairwiseTransfer final : public MessageTransfer {
 public:
  PairwiseTransfer(MessageTransport& transport, const Exchange& exchange, const std::string& name,
                   const Memory& memory, const ParcelRules& rules)
      : MessageTransfer(transport, name),
        world_(transport.world()),
        sends_(make_parcels(exchange.sends, memory, rules, types_)),
        receives_(make_parcels(exchange.receives, memory, rules, types_)) {
    // Each rank starts with its successor, so that they don't all send to the same one at once.
    const auto ahead = [&](int peer) { return (peer + world_.size() - world_.rank()) % world_.size(); };
    std::ranges::stable_sort(sends_, std::less(), [&](const Parcel& parcel) { return ahead(parcel.peer); });
    set_request_count(sends_.size() + receives_.size());
  }

 private:
  void post(std::span<MPI_Request> requests) override {
    MPI_Request* request = requests.data();
    for (const Parcel& in : receives_) {
      check_mpi(MPI_Irecv(in.address, in.count, in.type, in.peer, exchange_tag, world_.handle(), request++),
                name());
    }
    for (const Parcel& out : sends_) {
      check_mpi(
          MPI_Isend(out.address, out.count, out.type, out.peer, exchange_tag, world_.handle(), request++),
          name());
    }
  }

  const Communicator& world_;
  Datatypes types_;
  std::vector<Parcel> sends_;
  std::vector<Parcel> receives_;
};

class PairwiseTransport final : public MessageTransport {
 public:
  PairwiseTransport(const Communicator& world, const Communicator& node, const ParcelRules& rules)
      : MessageTransport(world, node), rules_(rules) {}

  std::unique_ptr<Transfer> prepare(const Exchange& exchange, const std::string& name,
                                    const Memory& memory) override {
    return std::make_unique<PairwiseTransfer>(*this, exchange, name, memory, rules_);
  }

 private:
  ParcelRules rules_;
};

}  // namespace

std::unique_ptr<Transport> make_pairwise_transport(const Communicator& world, const Communicator& node,
                                                   const ParcelRules& rules) {
  return std::make_unique<PairwiseTransport>(world, node, rules);
}

}  // namespace fftbench
