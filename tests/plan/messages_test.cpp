// What a plan's messages look like, and what is computed while they travel.
#include <gtest/gtest.h>

#include <map>
#include <set>

#include "plan/simulator/simulator.h"
#include "plan/traffic.h"

namespace fftbench::testing {
namespace {

constexpr Coord cube512{1, 512, 512, 512};

template <class Visit>
void for_each_exchange(const Program& program, Visit visit) {
  for (const Step& step : program) {
    if (const auto* exchange = std::get_if<Exchange>(&step.work)) visit(step.name, *exchange);
  }
}

void expect_one_aligned_message_for_each_peer(const std::vector<Message>& messages) {
  std::set<int> peers;
  for (const auto& [peer, view] : messages) {
    EXPECT_TRUE(peers.insert(peer).second);
    EXPECT_EQ(view.span_bytes(), view.bytes());
    EXPECT_EQ(view.offset % message_alignment, 0);
  }
}

void expect_whole_messages(const Problem& problem, const Strategy& strategy, int rank) {
  SCOPED_TRACE(describe(problem, strategy));
  const Plan plan = make_plan(problem, strategy, block_topology(rank_count(strategy.grid), 8), rank);
  for (const Program* program : {&plan.forward, &plan.inverse}) {
    std::map<std::string, int> exchanges;
    for_each_exchange(*program, [&](const std::string& phase, const Exchange& exchange) {
      EXPECT_LE(++exchanges[phase], strategy.chunks);
      expect_one_aligned_message_for_each_peer(exchange.sends);
      expect_one_aligned_message_for_each_peer(exchange.receives);
    });
    const auto is_copy = [](const Step& step) { return std::holds_alternative<Copy>(step.work); };
    EXPECT_TRUE(problem.in_place || std::ranges::none_of(*program, is_copy));
  }
}

TEST(Messages, AreWholeAndCostNoTripOutOfPlace) {
  for (const Coord shape : {cube512, {1, 75, 45, 63}}) {
    for (const Grid grid : {Grid{8, 1}, {1, 8}, {2, 4}, {3, 2}}) {
      for (const Layout layout : {Layout::natural, Layout::transposed}) {
        for (const int chunks : {1, 4, 16}) {
          for (const bool in_place : {false, true}) {
            const Problem problem{.shape = shape,
                                  .layout = layout,
                                  .in_place = in_place,
                                  .any_strides = true,
                                  .overwrites_input = true};
            expect_whole_messages(problem, {.grid = grid, .chunks = chunks}, 0);
            const Strategy nccl{grid, Backend::nccl, DeviceKind::gpu, {}, Planning::brief, chunks};
            expect_whole_messages(problem, nccl, rank_count(grid) - 1);
          }
        }
      }
    }
  }
}

TEST(Messages, AreCutOnlyAtTheSizeLimit) {
  const Problem problem{.shape = {1, 2048, 2048, 512},
                        .real = false,
                        .layout = Layout::transposed,
                        .any_strides = true,
                        .overwrites_input = true};
  const Strategy strategy{.grid = {2, 1}};
  std::vector<Index> sizes;
  for_each_exchange(make_plan(problem, strategy, block_topology(2, 2), 0).forward,
                    [&](const std::string& /*phase*/, const Exchange& exchange) {
                      for (const Message& message : exchange.sends) sizes.push_back(message.view.bytes());
                    });
  EXPECT_EQ(sizes, std::vector<Index>(4, strategy.message_limit_bytes));
}

TEST(Messages, OfANodeTravelAsOneIfCombined) {
  const Problem problem{
      .shape = cube512, .layout = Layout::transposed, .any_strides = true, .overwrites_input = true};
  const Topology topology = block_topology(12, 4);
  for (const bool combine : {false, true}) {
    const Strategy strategy{.grid = {1, 12}, .backend = Backend::peer, .combine = combine};
    std::map<int, int> by_node;
    for (int rank = 0; rank < 4; rank++) {
      for_each_exchange(make_plan(problem, strategy, topology, rank).forward,
                        [&](const std::string& /*phase*/, const Exchange& exchange) {
                          for (const Message& sent : exchange.sends)
                            by_node[topology.node_of_rank[sent.peer]]++;
                        });
    }
    const int each = combine ? 1 : 16;
    EXPECT_EQ(by_node, (std::map<int, int>{{1, each}, {2, each}}));
  }
}

// The phases of transforms that run while data moves between ranks: behind them, or in their own accesses.
std::set<std::string> overlapped_phases(const Program& program, int rank) {
  std::set<std::string> phases;
  int under_way = 0;
  for (const Step& step : program) {
    under_way += static_cast<int>(std::holds_alternative<Exchange>(step.work));
    under_way -= static_cast<int>(std::holds_alternative<Await>(step.work));
    if (!std::holds_alternative<Transform>(step.work)) continue;
    if (under_way > 0 || !traffic({step}, rank).neighbour_bytes.empty()) phases.insert(step.name);
  }
  return phases;
}

TEST(Overlap, TakesInTheTripsOnBothSidesOfAnExchange) {
  const std::vector<std::pair<Backend, DeviceKind>> ways{{Backend::mpi, DeviceKind::cpu},
                                                         {Backend::mpi_p2p, DeviceKind::cpu},
                                                         {Backend::mpi, DeviceKind::gpu},
                                                         {Backend::nccl, DeviceKind::gpu},
                                                         {Backend::peer, DeviceKind::gpu}};
  for (const auto& [backend, device] : ways) {
    for (const Layout layout : {Layout::natural, Layout::transposed}) {
      for (const Grid grid : {Grid{8, 1}, {1, 8}, {2, 4}}) {
        const Problem problem{
            .shape = cube512, .layout = layout, .any_strides = true, .overwrites_input = true};
        const Strategy strategy{.grid = grid, .backend = backend, .device = device, .chunks = 8};
        SCOPED_TRACE(describe(problem, strategy));
        const Plan plan = make_plan(problem, strategy, block_topology(8, 8), 0);
        // A peer pencil that borrows its lines does so in its last two trips' own loads and stores.
        const bool borrows = backend == Backend::peer && layout == Layout::natural;
        const std::size_t trips = grid == Grid{2, 4} && !borrows ? 3 : 2;
        EXPECT_EQ(overlapped_phases(plan.forward, 0).size(), trips);
        EXPECT_EQ(overlapped_phases(plan.inverse, 0).size(), trips);
      }
    }
  }
}

}  // namespace
}  // namespace fftbench::testing
