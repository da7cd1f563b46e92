#include <gtest/gtest.h>

#include <random>

#include "exec/host_memory.h"
#include "mpi/transports.h"
#include "plan/message_routes.h"
#include "system/node_resources.h"

namespace fftbench {
namespace {

constexpr Index slot_bytes = 20 * message_alignment;

std::unique_ptr<Transport> make_transport(bool collective, const Communicator& world, const Grid& grid) {
  return collective ? make_all_to_all_transport(world, grid) : make_pairwise_transport(world, world);
}

// Each message lies in a slot of its own, in buffer 0 of its sender and buffer 1 of its receiver.
struct Route {
  int from = 0;
  int to = 0;
  Index source_offset = 0;
  Index target_offset = 0;
  Index bytes = 0;
};

// The same on every rank. `reach` keeps them within rows (0), within columns (1), or nowhere.
std::vector<Route> random_routes(std::mt19937& random, const Grid& grid, int reach, Index& slots) {
  const auto units = [&] { return static_cast<Index>(random() % 10) * message_alignment; };
  std::vector<Route> routes;
  for (int from = 0; from < rank_count(grid); from++) {
    for (int to = 0; to < rank_count(grid); to++) {
      const bool reaches = reach == 2 || grid_position(grid, from)[reach] == grid_position(grid, to)[reach];
      if (from == to || !reaches || random() % 3 == 0) continue;
      const Index slot = slots++ * slot_bytes;
      routes.push_back({from, to, slot + units(), slot + units(), message_alignment + units()});
    }
  }
  return routes;
}

Exchange exchange_of(const std::vector<Route>& routes, int rank, Index limit_bytes, bool awaited_at_once) {
  Exchange exchange{.awaited_at_once = awaited_at_once};
  for (const auto& [from, to, source_offset, target_offset, bytes] : routes) {
    if (from == rank) exchange.sends.push_back({to, flat_view(0, rank, source_offset, bytes)});
    if (to == rank) exchange.receives.push_back({from, flat_view(1, rank, target_offset, bytes)});
  }
  Plan plan{.forward = {{"exchange", exchange}}};
  cut_long_messages(plan, limit_bytes);
  return std::get<Exchange>(plan.forward.front().work);
}

Memory two_buffers(Index first_bytes, Index second_bytes) {
  return {{allocate_host(first_bytes), allocate_host(second_bytes)}};
}

std::span<Index> words_of(const Memory& memory, int buffer, Index bytes) {
  return {reinterpret_cast<Index*>(memory.buffers[buffer]->base(0)), bytes / sizeof(Index)};
}

void check_exchanges(Transport& transport, const Communicator& world, const Grid& grid, Index limit_bytes,
                     unsigned seed) {
  std::mt19937 random(seed);
  Index slots = 0;
  std::vector<Route> routes;
  std::array<Exchange, 3> exchanges;
  std::vector<std::unique_ptr<Transfer>> transfers;
  for (int reach = 0; reach < 3; reach++) {
    const std::vector<Route> added = random_routes(random, grid, reach, slots);
    routes.insert(routes.end(), added.begin(), added.end());
    exchanges[reach] = exchange_of(added, world.rank(), limit_bytes, seed % 2 == 0);
    transfers.push_back(transport.prepare(exchanges[reach], "exchange"));
  }

  // Each call brings other buffers.
  const Index bytes = slots * slot_bytes;
  const std::array memories{two_buffers(bytes, bytes), two_buffers(bytes, bytes)};
  for (const Memory& memory : memories) {
    const auto value = [&](int rank, Index at) {
      return 1 + at * 16 + rank * 2 + (&memory - memories.data());
    };
    const std::span<Index> source = words_of(memory, 0, bytes);
    const std::span<Index> target = words_of(memory, 1, bytes);
    for (Index at = 0; at < std::ssize(source); at++) source[at] = value(world.rank(), at);
    std::ranges::fill(target, 0);
    for (const auto& transfer : transfers) transfer->start({memory});
    transport.progress();
    for (const int index : {1, 0, 2}) transfers[index]->wait({memory});

    constexpr Index word = sizeof(Index);
    std::vector<Index> expected(target.size());
    for (const Route& route : routes) {
      for (Index at = 0; route.to == world.rank() && at < route.bytes; at += word)
        expected[(route.target_offset + at) / word] = value(route.from, (route.source_offset + at) / word);
    }
    EXPECT_TRUE(std::ranges::equal(expected, target)) << "seed " << seed;
  }
}

TEST(Transport, DeliversItsMessagesAndNothingElse) {
  const Communicator world(MPI_COMM_WORLD);
  const Grid grid = world.size() % 2 == 0 ? Grid{2, world.size() / 2} : Grid{1, world.size()};
  unsigned seed = 0;
  for (const bool collective : {false, true}) {
    const auto transport = make_transport(collective, world, grid);
    for (const Index limit_bytes : {1 << 30, 100, 16}) {
      for (int trial = 0; trial < 4; trial++) check_exchanges(*transport, world, grid, limit_bytes, seed++);
    }
  }
}

TEST(Huge, MessagesAndOffsetsPast2To31Bytes) {
  const Communicator world(MPI_COMM_WORLD);
  constexpr Index bytes = (Index{1} << 31) + 4096;
  const auto is_short = [](const Pool& pool) { return pool.available < 2.5 * bytes; };
  if (world.any(std::ranges::any_of(memory_pools(), is_short))) GTEST_SKIP() << "needs 5 GiB of memory";
  const Memory memory = world.is_root() ? two_buffers(bytes, 0) : two_buffers(0, bytes);
  const std::span<Index> words = words_of(memory, world.rank(), bytes);
  const Exchange exchange =
      exchange_of({{.to = 1, .bytes = bytes}}, world.rank(), Strategy{}.message_limit_bytes, false);

  constexpr Index step = 511;  // Marks every page.
  for (const bool collective : {false, true}) {
    const Index salt = collective ? 1 : 2;
    for (Index at = 0; world.is_root() && at < std::ssize(words); at += step) words[at] = at + salt;
    if (world.is_root()) words.back() = -salt;
    const auto transport = make_transport(collective, world, {1, 2});
    const auto transfer = transport->prepare(exchange, "exchange");
    transfer->start({memory});
    transfer->wait({memory});
    Index wrong = 0;
    for (Index at = 0; at < std::ssize(words) - 1; at += step) wrong += words[at] != at + salt ? 1 : 0;
    EXPECT_EQ(wrong, 0);
    EXPECT_EQ(words.back(), -salt);
  }
}

}  // namespace
}  // namespace fftbench
