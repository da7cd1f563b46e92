#include "bench/links/link.h"

#include <gmock/gmock.h>

#include <numeric>
#include <random>
#include <set>

namespace fftbench {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<int> nodes_of(int ranks, int ranks_per_node) {
  std::vector<int> nodes(ranks);
  for (int rank = 0; rank < ranks; rank++) nodes[rank] = rank / ranks_per_node;
  return nodes;
}

// The network is ten times narrower than a node's links, and each link is up to a fifth off.
template <class IsSlow>
std::vector<MeasuredLink> links_of(const std::vector<int>& nodes, const IsSlow& is_slow) {
  std::mt19937 random(5);
  std::uniform_real_distribution<double> noise(0.8, 1.2);
  std::vector<MeasuredLink> links;
  for (int from = 0; from < std::ssize(nodes); from++) {
    for (int to = 0; to < std::ssize(nodes); to++) {
      if (from == to) continue;
      const bool is_near = nodes[from] == nodes[to];
      links.push_back({from, to, is_near ? LinkKind::same_node : LinkKind::between_nodes,
                       (is_near ? 1e10 : 1e9) * noise(random) / (is_slow(from, to) ? 3 : 1),
                       is_near ? 1e-6 : 4e-5});
    }
  }
  return links;
}

TEST(Links, EachIsJudgedAgainstItsKind) {
  const auto links = links_of(nodes_of(8, 4), [](int, int) { return false; });
  EXPECT_THAT(find_outliers(links, links), IsEmpty());
}

TEST(Links, OneSlowWayIsNamedAloneAndBlamesNoRank) {
  const auto links = links_of(nodes_of(4, 4), [](int from, int to) { return from == 1 && to == 2; });
  const std::vector<Outlier> outliers = find_outliers(links, links);
  ASSERT_EQ(outliers.size(), 1);
  EXPECT_EQ(std::pair(outliers[0].link.from, outliers[0].link.to), std::pair(1, 2));
  EXPECT_THAT(common_causes(links, outliers, nodes_of(4, 1)), IsEmpty());
}

TEST(Links, ASlowRankAndASlowNodeAreNamed) {
  auto links = links_of(nodes_of(4, 4), [](int from, int to) { return from == 3 || to == 3; });
  EXPECT_THAT(common_causes(links, find_outliers(links, links), nodes_of(4, 1)), ElementsAre(3));
  const std::vector<int> nodes = nodes_of(12, 2);
  links = links_of(nodes, [&](int from, int to) { return (nodes[from] == 4) != (nodes[to] == 4); });
  EXPECT_THAT(common_causes(links, find_outliers(links, links), nodes), ElementsAre(4));
}

TEST(Links, NoLinkIsBlamedForWhatWaitingMayExplain) {
  const auto is_blamed = [](double slowness, double disturbance) {
    const MeasuredLink typical{.bytes_per_s = 1e10, .latency_s = 1e-6};
    return is_certain(
        {{0, 1, LinkKind::same_node, 1e10 / slowness, 1e-6, disturbance, 2 * disturbance}, typical});
  };
  EXPECT_TRUE(is_blamed(3, 0.05));
  EXPECT_FALSE(is_blamed(3, 0.19));
  EXPECT_FALSE(is_blamed(10, 0.25));
  EXPECT_TRUE(is_blamed(100, 0.25));
  EXPECT_FALSE(is_blamed(1000, 0.9));
}

TEST(Pairing, RoundsAreOfDisjointPairsAndStayFew) {
  for (const auto& [ranks, ranks_per_node] : {std::pair(2, 2), {7, 4}, {32, 8}, {100, 6}, {4096, 8}}) {
    const std::vector<int> nodes = nodes_of(ranks, ranks_per_node);
    const Pairing pairing(nodes);
    EXPECT_LE(pairing.rounds(), 40);
    for (int rank = 0; rank < ranks; rank++) {
      std::set<int> partners;
      int on_own_node = 0;
      for (int round = 0; round < pairing.rounds(); round++) {
        const int partner = pairing.partner(round, rank);
        ASSERT_EQ(pairing.partner(round, partner), rank);
        if (partner != rank && partners.insert(partner).second && nodes[partner] == nodes[rank])
          on_own_node++;
      }
      EXPECT_GE(std::ssize(partners), std::min(ranks - 1, 28));
      EXPECT_GE(on_own_node, 1);
    }
    EXPECT_EQ(pairing.is_complete(), ranks <= 32);
  }
}

}  // namespace
}  // namespace fftbench
