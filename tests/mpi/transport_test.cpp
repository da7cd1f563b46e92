#include <gtest/gtest.h>

#include <random>

#include "exec/host_memory.h"
#include "mpi/node_resources.h"
#include "mpi/transports.h"

namespace fftbench {
namespace {

constexpr Element word{Scalar::float32, false};
constexpr Coord shape{2, 5, 6, 8};

std::unique_ptr<Transport> make_transport(bool collective, const Communicator& world, const Grid& grid,
                                          const ParcelRules& rules) {
  return collective ? make_all_to_all_transport(world, world, grid, rules)
                    : make_pairwise_transport(world, world, rules);
}

// Each message has a slot of its own, in buffer 0 of its sender and buffer 1 of its receiver.
struct Route {
  int from = 0;
  int to = 0;
  View source;
  View target;
};

View random_view(std::mt19937& random, int buffer, Index slot, const Box& box) {
  const Box around = random() % 3 == 0 ? box : whole(shape);
  const Index offset = slot * product(shape) * word.bytes();
  return View{buffer, 0, offset, word, around, dense_strides(around.extents())}.clip(box);
}

// The same on every rank. `reach` keeps them within rows (0), within columns (1), or nowhere.
std::vector<Route> random_routes(std::mt19937& random, const Grid& grid, int reach, Index& slots) {
  std::vector<Route> routes;
  for (int attempt = 0; attempt < 20; attempt++) {
    const int from = static_cast<int>(random() % rank_count(grid));
    const int to = static_cast<int>(random() % rank_count(grid));
    if (reach < 2 && grid_position(grid, from)[reach] != grid_position(grid, to)[reach]) continue;
    Box box = whole(shape);
    for (int d = 0; d < dims; d++) {
      if (random() % 2 == 0) box = split(box, d, 2, static_cast<Index>(random() % 2));
    }
    routes.push_back({from, to, random_view(random, 0, slots, box), random_view(random, 1, slots, box)});
    slots++;
  }
  return routes;
}

Exchange exchange_of(const std::vector<Route>& routes, int rank) {
  Exchange exchange;
  for (const Route& route : routes) {
    const Index run = std::min(route.source.run_elements(), route.target.run_elements());
    if (route.from == rank) exchange.sends.push_back({route.to, route.source, run});
    if (route.to == rank) exchange.receives.push_back({route.from, route.target, run});
  }
  return exchange;
}

Memory two_buffers(Index first_bytes, Index second_bytes) {
  Memory memory;
  memory.buffers.push_back(allocate_host(first_bytes));
  memory.buffers.push_back(allocate_host(second_bytes));
  return memory;
}

std::span<Index> words_of(const Memory& memory, int buffer, Index bytes) {
  return {reinterpret_cast<Index*>(memory.buffers[buffer]->base(0)), bytes / sizeof(Index)};
}

void check_exchanges(Transport& transport, const Communicator& world, const Grid& grid, unsigned seed) {
  std::mt19937 random(seed);
  Index slots = 0;
  std::vector<std::vector<Route>> exchanges(3);
  for (int reach = 0; reach < 3; reach++) exchanges[reach] = random_routes(random, grid, reach, slots);
  const Index count = slots * product(shape);
  const Memory memory = two_buffers(count * word.bytes(), count * word.bytes());
  auto* source = reinterpret_cast<int*>(memory.buffers[0]->base(0));
  auto* target = reinterpret_cast<int*>(memory.buffers[1]->base(0));
  std::vector<std::unique_ptr<Transfer>> transfers;
  for (const auto& routes : exchanges) {
    transfers.push_back(transport.prepare(exchange_of(routes, world.rank()), "exchange", memory));
  }

  for (int repeat = 0; repeat < 2; repeat++) {
    const auto value = [&](int rank, Index at) { return static_cast<int>(1 + at * 16 + rank * 2 + repeat); };
    for (Index at = 0; at < count; at++) source[at] = value(world.rank(), at);
    for (const auto& transfer : transfers) transfer->start();
    transport.progress();
    for (const int index : {1, 0, 2}) transfers[index]->wait();

    std::vector<int> expected(count);
    for (const auto& routes : exchanges) {
      for (const Route& route : routes) {
        if (route.to != world.rank()) continue;
        const auto place = [](const View& view, const Coord& at) {
          return view.offset / word.bytes() + offset_of(view.box, view.strides, at);
        };
        for_each_row(route.source.box, [&](const Coord& at) {
          for (Index k = 0; k < route.source.box.extent(inner_dim); k++) {
            expected[place(route.target, at) + k] = value(route.from, place(route.source, at) + k);
          }
        });
      }
    }
    EXPECT_TRUE(std::equal(expected.begin(), expected.end(), target)) << "seed " << seed;
  }
}

TEST(Transport, DeliversStridedViewsAndNothingElse) {
  const Communicator world(MPI_COMM_WORLD);
  const Grid grid = world.size() % 2 == 0 ? Grid{2, world.size() / 2} : Grid{1, world.size()};
  constexpr Index never = Index{1} << 40;
  const std::vector<ParcelRules> all_rules{
      host_parcel_rules(), {1 << 30, 1}, {1 << 30, 100}, {200, never}, {90, 64}};
  unsigned seed = 0;
  for (const bool collective : {false, true}) {
    for (const ParcelRules& rules : all_rules) {
      const auto transport = make_transport(collective, world, grid, rules);
      for (int trial = 0; trial < 3; trial++) check_exchanges(*transport, world, grid, seed++);
    }
  }
}

TEST(Parcels, StayWithinTheLimit) {
  const View view =
      View{0, 0, 0, word, whole(shape), dense_strides(shape)}.clip({{0, 0, 1, 0}, {2, 5, 4, 8}});
  const Memory memory = two_buffers(product(shape) * word.bytes(), 0);
  for (const Index long_run_bytes : {1, 1000}) {
    Datatypes types;
    Index total = 0;
    for (const Parcel& parcel :
         make_parcels({{0, view, view.run_elements()}}, memory, {70, long_run_bytes}, types)) {
      int bytes = 0;
      MPI_Type_size(parcel.type, &bytes);
      EXPECT_LE(bytes * parcel.count, 70);
      total += bytes * parcel.count;
    }
    EXPECT_EQ(total, view.bytes());
  }
}

TEST(Huge, MessagesAndOffsetsPast2To31Bytes) {
  const Communicator world(MPI_COMM_WORLD);
  constexpr Index bytes = (Index{1} << 31) + 4096;
  const auto is_short = [](const Pool& pool) { return pool.available < 2.5 * bytes; };
  if (world.any(std::ranges::any_of(memory_pools(), is_short))) GTEST_SKIP() << "needs 5 GiB of memory";
  const Memory memory = two_buffers(bytes, 0);
  const std::span<Index> words = words_of(memory, 0, bytes);
  const Box box = whole({1, 1, 1, bytes / word.bytes()});
  const Message message{1 - world.rank(), {0, 0, 0, word, box, dense_strides(box.extents())}, box.count()};
  Exchange exchange;
  (world.is_root() ? exchange.sends : exchange.receives).push_back(message);

  constexpr Index step = 511;  // Marks every page.
  for (const bool collective : {false, true}) {
    const Index salt = collective ? 1 : 2;
    for (Index at = 0; world.is_root() && at < std::ssize(words); at += step) words[at] = at + salt;
    if (world.is_root()) words.back() = -salt;
    const auto transport = make_transport(collective, world, {1, 2}, host_parcel_rules());
    const auto transfer = transport->prepare(exchange, "exchange", memory);
    transfer->start();
    transfer->wait();
    Index wrong = 0;
    for (Index at = 0; at < std::ssize(words) - 1; at += step) wrong += words[at] != at + salt ? 1 : 0;
    EXPECT_EQ(wrong, 0);
    EXPECT_EQ(words.back(), -salt);
  }
}

}  // namespace
}  // namespace fftbench
