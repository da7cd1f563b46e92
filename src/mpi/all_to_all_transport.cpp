// The backend mpi. An exchange is one MPI_Ialltoallw per round, and round k carries every pair's k-th parcel.
#include <algorithm>
#include <map>

#include "mpi/errors.h"
#include "mpi/message_transport.h"

namespace fftbench {
namespace {

// Some ranks of the world, evenly spaced: a row of the grid, a column, or all.
struct Team {
  const Communicator* ranks = nullptr;
  int first = 0;
  int spacing = 1;

  int index_of(int peer) const { return (peer - first) / spacing; }
  bool has(int peer) const {
    return peer >= first && (peer - first) % spacing == 0 && index_of(peer) < ranks->size();
  }
};

// The send or the receive arguments of one call.
struct Side {
  std::byte* base = nullptr;
  std::vector<int> counts;
  std::vector<int> displacements;
  std::vector<MPI_Datatype> types;
};

using Rounds = std::vector<std::vector<Parcel>>;

Rounds deal(const std::vector<Parcel>& parcels) {
  Rounds rounds;
  std::map<int, std::size_t> dealt;
  for (const Parcel& parcel : parcels) {
    const std::size_t round = dealt[parcel.peer]++;
    if (round == rounds.size()) rounds.emplace_back();
    rounds[round].push_back(parcel);
  }
  return rounds;
}

// The base is a real address and never MPI_BOTTOM, since a CUDA-aware MPI tells the kind of memory from it.
Side make_side(const std::vector<Parcel>& parcels, const Team& team, std::byte* idle_base, Index limit_bytes,
               Datatypes& types) {
  const int size = team.ranks->size();
  Side side{idle_base, std::vector<int>(size), std::vector<int>(size),
            std::vector<MPI_Datatype>(size, MPI_BYTE)};
  if (!parcels.empty()) side.base = std::ranges::min(parcels, std::less(), &Parcel::address).address;
  for (const Parcel& parcel : parcels) {
    const int index = team.index_of(parcel.peer);
    const Index offset = parcel.address - side.base;
    // Displacements are `int` too; a datatype's are not.
    const bool near = offset <= limit_bytes;
    side.counts[index] = near ? parcel.count : 1;
    side.displacements[index] = near ? static_cast<int>(offset) : 0;
    side.types[index] = near ? parcel.type : types.displaced(parcel, offset);
  }
  return side;
}

class AllToAllTransfer final : public MessageTransfer {
 public:
  AllToAllTransfer(MessageTransport& transport, const Exchange& exchange, const std::string& name,
                   const Memory& memory, const Team& team, const ParcelRules& rules)
      : MessageTransfer(transport, name), team_(*team.ranks) {
    Rounds sends = deal(make_parcels(exchange.sends, memory, rules, types_));
    Rounds receives = deal(make_parcels(exchange.receives, memory, rules, types_));
    const auto own_rounds = static_cast<double>(std::max(sends.size(), receives.size()));
    const auto rounds = static_cast<std::size_t>(team_.max(own_rounds));
    sends.resize(rounds);
    receives.resize(rounds);
    for (std::size_t round = 0; round < rounds; round++) {
      sends_.push_back(make_side(sends[round], team, &idle_.front(), rules.limit_bytes, types_));
      receives_.push_back(make_side(receives[round], team, &idle_.back(), rules.limit_bytes, types_));
    }
    set_request_count(rounds);
  }

 private:
  void post(std::span<MPI_Request> requests) override {
    for (std::size_t round = 0; round < requests.size(); round++) {
      const Side& out = sends_[round];
      const Side& in = receives_[round];
      check_mpi(MPI_Ialltoallw(out.base, out.counts.data(), out.displacements.data(), out.types.data(),
                               in.base, in.counts.data(), in.displacements.data(), in.types.data(),
                               team_.handle(), &requests[round]),
                name());
    }
  }

  const Communicator& team_;
  Datatypes types_;
  std::array<std::byte, 2> idle_{};  // Equal send and receive buffers would mean "in place".
  std::vector<Side> sends_;
  std::vector<Side> receives_;
};

class AllToAllTransport final : public MessageTransport {
 public:
  AllToAllTransport(const Communicator& world, const Communicator& node, const Grid& grid,
                    const ParcelRules& rules)
      : MessageTransport(world, node), rules_(rules) {
    if (grid[0] == 1 || grid[1] == 1) return;
    const Grid position = grid_position(grid, world.rank());
    row_.emplace(world, position[0]);
    column_.emplace(world, position[1]);
    teams_ = {{&*row_, rank_at(grid, {position[0], 0}), 1}, {&*column_, position[1], grid[1]}};
  }

  std::unique_ptr<Transfer> prepare(const Exchange& exchange, const std::string& name,
                                    const Memory& memory) override {
    return std::make_unique<AllToAllTransfer>(*this, exchange, name, memory, team_for(exchange), rules_);
  }

 private:
  Team team_for(const Exchange& exchange) const {
    for (const Team& team : teams_) {
      const auto inside = [&](const Message& message) { return team.has(message.peer); };
      const bool stays =
          std::ranges::all_of(exchange.sends, inside) && std::ranges::all_of(exchange.receives, inside);
      if (!world().any(!stays)) return team;
    }
    return {&world()};
  }

  ParcelRules rules_;
  std::optional<Communicator> row_;
  std::optional<Communicator> column_;
  std::vector<Team> teams_;
};

}  // namespace

std::unique_ptr<Transport> make_all_to_all_transport(const Communicator& world, const Communicator& node,
                                                     const Grid& grid, const ParcelRules& rules) {
  return std::make_unique<AllToAllTransport>(world, node, grid, rules);
}

}  // namespace fftbench
