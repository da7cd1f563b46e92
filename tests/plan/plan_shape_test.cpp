// What plans promise without being run: trips, exchanges, memory and 64-bit counts.
#include <gtest/gtest.h>

#include <set>

#include "plan/defaults.h"
#include "plan/simulator/simulator.h"
#include "plan/traffic.h"
#include "support/error.h"

namespace fftbench::testing {
namespace {

constexpr Coord cube{1, 512, 512, 512};

Plan plan_for(const Problem& problem, const Strategy& strategy, int ranks_per_node = 1 << 20) {
  return make_plan(problem, strategy, block_topology(rank_count(strategy.grid), ranks_per_node), 0);
}

// The phases that have a step of this kind; the chunks of one trip or exchange count once.
template <class Kind>
std::size_t count(const Program& program) {
  std::set<std::string> phases;
  for (const Step& step : program) {
    if (std::holds_alternative<Kind>(step.work)) phases.insert(step.name);
  }
  return phases.size();
}

double local_fields(const Problem& problem, Strategy strategy, int ranks_per_node = 1 << 20) {
  strategy.chunks =
      fewest_chunks(problem, strategy, block_topology(rank_count(strategy.grid), ranks_per_node));
  const Plan plan = plan_for(problem, strategy, ranks_per_node);
  Index bytes = footprint(plan, strategy).planned_bytes();
  for (const Buffer& buffer : plan.buffers) bytes -= buffer.name == "kernel spectrum" ? buffer.bytes : 0;
  return static_cast<double>(bytes) / static_cast<double>(plan.input.bytes());
}

TEST(Trips, MessageBackendsNeverPack) {
  struct Row {
    Grid grid;
    Layout layout;
    std::size_t trips;
    std::size_t exchanges;
  };
  const std::vector<Row> rows{{{1, 1}, Layout::natural, 2, 0},    {{4, 1}, Layout::natural, 2, 2},
                              {{1, 4}, Layout::natural, 2, 2},    {{4, 1}, Layout::transposed, 2, 1},
                              {{1, 4}, Layout::transposed, 2, 1}, {{2, 4}, Layout::transposed, 3, 2},
                              {{2, 4}, Layout::natural, 3, 3}};
  for (const Row& row : rows) {
    for (const Backend backend : {Backend::nccl, Backend::mpi, Backend::mpi_p2p}) {
      for (const int chunks : {1, 4}) {
        const Problem problem{
            .shape = cube, .layout = row.layout, .any_strides = true, .overwrites_input = true};
        const DeviceKind device = backend == Backend::nccl ? DeviceKind::gpu : DeviceKind::cpu;
        const Strategy strategy{.grid = row.grid, .backend = backend, .device = device, .chunks = chunks};
        SCOPED_TRACE(describe(problem, strategy));
        const Plan plan = plan_for(problem, strategy);
        for (const Program* program : {&plan.forward, &plan.inverse}) {
          EXPECT_EQ(count<Transform>(*program), row.trips);
          EXPECT_EQ(count<Exchange>(*program), row.exchanges);
          EXPECT_EQ(count<Copy>(*program), 0U);
          EXPECT_FALSE(traffic(*program, 0).message_bytes.contains(0));
        }
      }
    }
  }
}

TEST(Trips, PeerUsesMemoryWithinANodeAndMessagesBetweenNodes) {
  const Problem problem{.shape = cube};
  const Strategy strategy{.grid = {1, 4}, .backend = Backend::peer};
  const Plan one_node = plan_for(problem, strategy);
  EXPECT_EQ(count<Transform>(one_node.forward), 2U);
  EXPECT_EQ(count<Exchange>(one_node.forward) + count<Copy>(one_node.forward), 0U);

  const Traffic two_nodes = traffic(plan_for(problem, strategy, 2).forward, 0);
  constexpr Index there_and_back = Index{2} * 128 * 128 * 257 * 8;
  EXPECT_EQ(two_nodes.neighbour_bytes, (std::map<int, Index>{{1, there_and_back}}));
  EXPECT_EQ(two_nodes.message_bytes, (std::map<int, Index>{{2, there_and_back}, {3, there_and_back}}));
}

TEST(Trips, ConvolutionTakesThreeOnASlabAndOneAlongAnAxis) {
  for (const Workload workload : {Workload::convolve, Workload::poisson}) {
    const Plan slab = plan_for({.shape = cube, .workload = workload}, {.grid = {4, 1}});
    EXPECT_EQ(count<Transform>(slab.forward), 3U);
    EXPECT_EQ(count<Exchange>(slab.forward), 2U);
    EXPECT_EQ(plan_for({.shape = cube, .axes = {3}, .workload = workload}, {.grid = {2, 2}}).forward.size(),
              1U);
  }
}

TEST(Trips, CufftGetsOneThreeDimensionalPlanOnOneRank) {
  Strategy strategy{.device = DeviceKind::gpu};
  strategy.engines.fill(Engine::vendor);
  const Plan plan = plan_for({.shape = {1, 509, 509, 509}}, strategy);
  ASSERT_EQ(plan.forward.size(), 1U);
  EXPECT_EQ(std::get<Transform>(plan.forward[0].work).passes.size(), 3U);
}

TEST(Grids, AutoKeepsTransformedAxesWholeWhereItCan) {
  for (const auto& axes : {std::vector{3}, {1, 3}, {2, 3}, {1}}) {
    const Problem problem{.shape = {1, 128, 128, 4096}, .axes = axes};
    const Grid grid = ranked_grids(problem, true, 6).front();
    EXPECT_EQ(count<Exchange>(plan_for(problem, {.grid = grid}).forward), 0U);
  }
}

TEST(Grids, AutoPrefersSlabsUntilRanksWouldIdle) {
  EXPECT_EQ(ranked_grids({.shape = cube}, true, 64).front(), (Grid{1, 64}));
  EXPECT_EQ(ranked_grids({.shape = cube}, false, 64).front(), (Grid{64, 1}));
  EXPECT_GT(ranked_grids({.shape = cube}, true, 4096).front()[0], 1);
  EXPECT_EQ(ranked_grids({.shape = {1, 512, 1, 512}}, true, 4).front(), (Grid{4, 1}));
}

TEST(Memory, StaysWithinItsLimits) {
  for (const Index n : {256, 500, 1024}) {
    for (const Grid grid : {Grid{1, 1}, {1, 2}, {2, 1}, {4, 1}, {2, 2}}) {
      for (const Backend backend : {Backend::mpi, Backend::peer}) {
        for (const Layout layout : {Layout::natural, Layout::transposed}) {
          for (const Workload workload : {Workload::fft, Workload::convolve, Workload::poisson}) {
            Problem problem{.shape = {1, n, n, n},
                            .layout = layout,
                            .workload = workload,
                            .any_strides = true,
                            .overwrites_input = true};
            const Strategy strategy{.grid = grid, .backend = backend};
            SCOPED_TRACE(describe(problem, strategy));
            EXPECT_LE(local_fields(problem, strategy), 3.2);
            problem.in_place = true;
            const bool one_field =
                backend == Backend::peer && layout == Layout::natural && problem.has_spectrum();
            EXPECT_LE(local_fields(problem, strategy), one_field ? 1.3 : 2.2);
          }
        }
      }
    }
  }
}

TEST(Memory, AnInverseKeepsItsSpectrumInTheRoomOfItsResult) {
  for (const Grid grid : {Grid{1, 1}, {2, 1}}) {
    for (const bool real : {true, false})
      EXPECT_LE(local_fields({.shape = cube, .real = real}, {.grid = grid, .backend = Backend::peer}), 2.03);
  }
}

TEST(Boxes, PencilsInAnyOrderAndWithAnyCutsCostWhatOursDo) {
  const Strategy strategy{.grid = {2, 3}};
  const Problem ours{.shape = {1, 101, 101, 100}};
  Problem theirs = ours;
  for (int rank = 0; rank < 6; rank++) {  // Column by column, with the remainders on the high ranks.
    constexpr std::array<Index, 3> rows{0, 50, 101};
    constexpr std::array<Index, 4> columns{0, 33, 67, 101};
    theirs.input.boxes.push_back(
        {{0, rows[rank % 2], columns[rank / 2], 0}, {1, rows[rank % 2 + 1], columns[rank / 2 + 1], 100}});
  }
  EXPECT_EQ(count<Exchange>(plan_for(theirs, strategy).forward),
            count<Exchange>(plan_for(ours, strategy).forward));
  EXPECT_LE(local_fields(theirs, strategy), 1.05 * local_fields(ours, strategy));
}

TEST(Counts, PassTwoToTheThirtyOne) {
  for (const Coord shape : {Coord{1, 2048, 1024, 1024}, {1, 1292, 1292, 1292}}) {
    const Index bins = shape[1] * shape[2] * (shape[3] / 2 + 1);
    const Index gaps = plan_for({.shape = shape, .any_strides = true}, {}).output.span_bytes() - 8 * bins;
    EXPECT_TRUE(gaps >= 0 && gaps < 1024 * shape[1]) << gaps;
    const Plan plan = plan_for({.shape = shape, .any_strides = true}, {.grid = {2, 1}});
    EXPECT_EQ(plan.input.box.count(), product(shape) / 2);
    EXPECT_EQ(traffic(plan.forward, 0, "exchange x").message_bytes.at(1), 8 * bins / 4);
    const View far = plan.output.clip({{0, 0, 1000, 0}, shape});
    EXPECT_EQ(far.offset, 8 * 1000 * (shape[1] / 2) * (shape[3] / 2 + 1));
  }
}

TEST(Refusals, NativeIsNeverReplaced) {
  const Problem problem{.shape = {1, 8, 8, 100003}};
  EXPECT_THROW(plan_for(problem, {.device = DeviceKind::gpu}), InputError);
  EXPECT_EQ(default_engines(problem, DeviceKind::gpu)[3], Engine::vendor);
}

}  // namespace
}  // namespace fftbench::testing
