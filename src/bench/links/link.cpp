#include "bench/links/link.h"

#include <algorithm>
#include <map>
#include <set>

#include "bench/measure/disturbance.h"

namespace fftbench {

std::string name_of(LinkKind kind) {
  return std::array{"same NUMA node", "same node", "between nodes"}[static_cast<int>(kind)];
}

MeasuredLink typical_link(const std::vector<MeasuredLink>& links, LinkKind kind) {
  std::vector<double> rates;
  std::vector<double> latencies_s;
  for (const MeasuredLink& link : links) {
    if (link.kind != kind) continue;
    rates.push_back(link.bytes_per_s);
    latencies_s.push_back(link.latency_s);
  }
  if (rates.empty()) return {.kind = kind};
  std::ranges::sort(rates, std::greater());
  std::ranges::sort(latencies_s);
  return {.kind = kind, .bytes_per_s = rates[rates.size() / 4], .latency_s = latencies_s[rates.size() / 4]};
}

bool is_narrow(const MeasuredLink& link, const MeasuredLink& typical) {
  return link.bytes_per_s < 0.5 * typical.bytes_per_s;
}

// A few more switches, or a core that takes turns, add some microseconds.
bool is_late(const MeasuredLink& link, const MeasuredLink& typical) {
  return link.latency_s > 2.5 * typical.latency_s + 20e-6;
}

std::vector<Outlier> find_outliers(const std::vector<MeasuredLink>& links,
                                   const std::vector<MeasuredLink>& typical) {
  std::map<LinkKind, MeasuredLink> by_kind;
  for (const LinkKind kind : {LinkKind::same_numa_node, LinkKind::same_node, LinkKind::between_nodes})
    by_kind[kind] = typical_link(typical, kind);
  std::set<std::pair<int, int>> narrow;
  for (const MeasuredLink& link : links) {
    if (is_narrow(link, by_kind[link.kind])) narrow.emplace(link.from, link.to);
  }
  std::vector<Outlier> outliers;
  for (const MeasuredLink& link : links) {
    if (narrow.contains({link.from, link.to}) ||
        (is_late(link, by_kind[link.kind]) && !narrow.contains({link.to, link.from})))
      outliers.push_back({link, by_kind[link.kind]});
  }
  return outliers;
}

bool is_certain(const Outlier& outlier) {
  // On a busy machine the waits may all have fallen on one way.
  constexpr double busy_margin = 4;
  MeasuredLink at_best = outlier.link;
  const double own_share = (1 - at_best.both_waits) / (is_busy(at_best.disturbance) ? busy_margin : 1);
  if (own_share <= 0) return false;
  at_best.bytes_per_s /= own_share;
  at_best.latency_s *= own_share;
  return is_narrow(at_best, outlier.typical) || is_late(at_best, outlier.typical);
}

std::vector<int> common_causes(const std::vector<MeasuredLink>& links, const std::vector<Outlier>& outliers,
                               const std::vector<int>& member_of_rank) {
  struct Partners {
    std::set<std::pair<int, int>> all;  // Pairs of ranks.
    std::set<std::pair<int, int>> slow;
    std::set<int> slow_members;
  };
  std::map<int, Partners> members;
  const auto note = [&](const MeasuredLink& link, bool is_slow) {
    if (member_of_rank[link.from] == member_of_rank[link.to]) return;
    for (const auto& [own, other] : {std::pair(link.from, link.to), std::pair(link.to, link.from)}) {
      Partners& partners = members[member_of_rank[own]];
      (is_slow ? partners.slow : partners.all).emplace(own, other);
      if (is_slow) partners.slow_members.insert(member_of_rank[other]);
    }
  };
  for (const MeasuredLink& link : links) note(link, false);
  for (const Outlier& outlier : outliers) note(outlier.link, true);
  std::vector<int> causes;
  for (const auto& [member, partners] : members) {
    if (partners.slow_members.size() >= 2 && 3 * partners.slow.size() >= 2 * partners.all.size())
      causes.push_back(member);
  }
  return causes;
}

Pairing::Pairing(const std::vector<int>& node_of_rank) : node_of_rank_(node_of_rank) {
  constexpr int most_job_rounds = 32;
  constexpr int most_node_rounds = 8;
  const auto ranks = static_cast<int>(node_of_rank.size());
  nodes_.resize(std::ranges::max(node_of_rank) + 1);
  for (int rank = 0; rank < ranks; rank++) nodes_[node_of_rank[rank]].push_back(rank);
  job_rounds_ = std::min(ranks, most_job_rounds);
  if (ranks > most_job_rounds)
    node_rounds_ = std::min(static_cast<int>(nodes_.front().size()), most_node_rounds);
}

// Places i and j meet in the round whose sum is i + j, modulo their count.
int Pairing::partner(int round, int rank) const {
  const auto opposite = [](long place, long count, long turn, long turns) {
    const long sum = turn * count / turns + (count > turns ? turn % (count / turns) : 0);
    return static_cast<int>((sum - place + count) % count);
  };
  if (round >= node_rounds_)
    return opposite(rank, std::ssize(node_of_rank_), round - node_rounds_, job_rounds_);
  const std::vector<int>& node = nodes_[node_of_rank_[rank]];
  return node[opposite(std::ranges::find(node, rank) - node.begin(), std::ssize(node), round, node_rounds_)];
}

}  // namespace fftbench
