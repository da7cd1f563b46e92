// The backend mpi. An exchange is one call, or one for each round if messages are cut at the size limit.
#include <algorithm>
#include <deque>
#include <map>

#include "mpi/errors.h"
#include "mpi/limits.h"
#include "mpi/message_transport.h"
#include "mpi/waiting.h"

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
class Side : Immovable {
 public:
  // With `by_types` they are for MPI_Ialltoallw, and each peer's type holds its message's place.
  Side(const std::vector<Message>& messages, const Team& team, bool by_types)
      : counts(team.ranks->size()), displacements(counts), types(by_types ? counts.size() : 0, MPI_BYTE) {
    for (const Message& message : messages) {
      if (!base || message.view.offset < base->offset) base = message.view;
    }
    for (const auto& [peer, view] : messages) {
      const int index = team.index_of(peer);
      const MPI_Aint place = view.offset - base->offset;
      const auto bytes = static_cast<int>(view.bytes());
      if (by_types) {
        counts[index] = 1;
        check_mpi(MPI_Type_create_hindexed(1, &bytes, &place, MPI_BYTE, &types[index]), "a message's type");
        MPI_Type_commit(&types[index]);
      } else {
        counts[index] = bytes / int{message_alignment};
        displacements[index] = static_cast<int>(place / message_alignment);
      }
    }
  }

  ~Side() {
    for (MPI_Datatype& type : types) {
      if (type != MPI_BYTE && mpi_is_running()) MPI_Type_free(&type);
    }
  }

  std::optional<View> base;  // The lowest message.
  std::vector<int> counts;
  std::vector<int> displacements;
  std::vector<MPI_Datatype> types;
};

using Rounds = std::vector<std::vector<Message>>;

Rounds deal(const std::vector<Message>& messages) {
  Rounds rounds;
  std::map<int, std::size_t> dealt;
  for (const Message& message : messages) {
    const std::size_t round = dealt[message.peer]++;
    if (round == rounds.size()) rounds.emplace_back();
    rounds[round].push_back(message);
  }
  return rounds;
}

class AllToAllTransfer final : public MessageTransfer {
 public:
  AllToAllTransfer(MessageTransport& transport, const Exchange& exchange, const std::string& name,
                   const Team& team)
      : MessageTransfer(transport, name),
        team_(*team.ranks),
        by_types_(team_.any(is_beyond_alltoallv(exchange, message_limit_bytes()))),
        blocks_(exchange.awaited_at_once && !by_types_) {
    Rounds sends = deal(exchange.sends);
    Rounds receives = deal(exchange.receives);
    const auto own_rounds = static_cast<double>(std::max({sends.size(), receives.size(), std::size_t{1}}));
    const auto rounds = static_cast<std::size_t>(team_.max(own_rounds));
    sends.resize(rounds);
    receives.resize(rounds);
    for (std::size_t round = 0; round < rounds; round++) {
      sends_.emplace_back(sends[round], team, by_types_);
      receives_.emplace_back(receives[round], team, by_types_);
    }
    set_request_count(rounds);
  }

 private:
  void post(const Memory& memory, std::span<MPI_Request> requests) override {
    // Vendors tune the predefined types, and this one counts in units of message_alignment.
    MPI_Datatype unit = MPI_C_DOUBLE_COMPLEX;
    static_assert(message_alignment == 2 * sizeof(double));
    if (blocks_) team_.barrier(name());  // The watchdog can't tell a slow rank from a stuck one within MPI.
    for (std::size_t round = 0; round < requests.size(); round++) {
      const Side& out = sends_[round];
      const Side& in = receives_[round];
      const void* from = out.base ? memory.address(*out.base) : &idle_.front();
      void* to = in.base ? memory.address(*in.base) : &idle_.back();
      if (by_types_) {
        check_mpi(MPI_Ialltoallw(from, out.counts.data(), out.displacements.data(), out.types.data(), to,
                                 in.counts.data(), in.displacements.data(), in.types.data(), team_.handle(),
                                 &requests[round]),
                  name());
      } else if (blocks_) {
        const Waiting waiting(name());
        check_mpi(MPI_Alltoallv(from, out.counts.data(), out.displacements.data(), unit, to, in.counts.data(),
                                in.displacements.data(), unit, team_.handle()),
                  name());
      } else {
        check_mpi(
            MPI_Ialltoallv(from, out.counts.data(), out.displacements.data(), unit, to, in.counts.data(),
                           in.displacements.data(), unit, team_.handle(), &requests[round]),
            name());
      }
    }
  }

  const Communicator& team_;
  bool by_types_;
  bool blocks_;
  std::array<std::byte, 2> idle_{};  // Equal send and receive buffers would mean "in place".
  std::deque<Side> sends_;
  std::deque<Side> receives_;
};

// Open MPI's take device pointers only with UCX, and it doesn't tell whether it uses that.
#ifdef OPEN_MPI
constexpr bool nonblocking_collectives_are_cuda_aware = false;
#else
constexpr bool nonblocking_collectives_are_cuda_aware = true;
#endif

class AllToAllTransport final : public MessageTransport {
 public:
  AllToAllTransport(const Communicator& world, const Grid& grid, bool must_block)
      : MessageTransport(world), must_block_(must_block) {
    if (grid[0] == 1 || grid[1] == 1) return;
    const Grid position = grid_position(grid, world.rank());
    row_.emplace(world, position[0]);
    column_.emplace(world, position[1]);
    teams_ = {{&*row_, rank_at(grid, {position[0], 0}), 1}, {&*column_, position[1], grid[1]}};
  }

  std::unique_ptr<Transfer> prepare(const Exchange& exchange, const std::string& name) override {
    if (must_block_ &&
        world().any(!exchange.awaited_at_once || is_beyond_alltoallv(exchange, message_limit_bytes())))
      return make_pairwise_transfer(*this, exchange, name);
    return std::make_unique<AllToAllTransfer>(*this, exchange, name, team_for(exchange));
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

  bool must_block_;  // Any collective call.
  std::optional<Communicator> row_;
  std::optional<Communicator> column_;
  std::vector<Team> teams_;
};

}  // namespace

std::unique_ptr<Transport> make_all_to_all_transport(const Communicator& world, const Grid& grid,
                                                     bool has_device_pointers) {
  return std::make_unique<AllToAllTransport>(world, grid,
                                             has_device_pointers && !nonblocking_collectives_are_cuda_aware);
}

}  // namespace fftbench
