#include "bench/links/survey.h"

#include <map>
#include <numeric>
#include <set>

#include "bench/measure/disturbance.h"
#include "system/node_resources.h"

namespace fftbench {
namespace {

using Pair = std::pair<int, int>;
constexpr std::array kinds{LinkKind::same_numa_node, LinkKind::same_node, LinkKind::between_nodes};

class Surveyor {
 public:
  Surveyor(LinkMeter& meter, const Job& job, double limit_s)
      : meter_(meter), world_(job.world()), nodes_(job.topology().node_of_rank), limit_s_(limit_s) {
    const std::vector<int> own = numa_nodes(affinity_mask());
    numa_nodes_ = world_.all_gather(std::array{own.size() == 1 ? own.front() : -1.0});
  }

  bool is_cut() const { return is_cut_; }

  // A round is brief, so a passing disturbance can spoil it. It is then repeated, for a second in all.
  void run_round(int partner, std::map<Pair, MeasuredLink>& links) {
    is_cut_ = rounds_++ > 0 && world_.any(watch_.seconds() > limit_s_);
    if (is_cut_) return;
    for (bool is_spoilt = measure_pairs(partner, links); is_spoilt && patience_s_ > 0;) {
      const Stopwatch repeat;
      is_spoilt = measure_pairs(partner, links);
      patience_s_ -= world_.max(repeat.seconds());
    }
  }

  // No node has two of these pairs in a round, so none is slowed by another. Those past the last round are
  // left out.
  std::map<Pair, MeasuredLink> measure_apart(const std::vector<Pair>& pairs) {
    constexpr std::size_t most_rounds = 24;
    constexpr int passes = 3;
    std::vector<std::set<int>> busy_nodes;
    std::vector<int> partners;
    for (const auto& [a, b] : pairs) {
      std::size_t round = 0;
      while (round < busy_nodes.size() &&
             (busy_nodes[round].contains(nodes_[a]) || busy_nodes[round].contains(nodes_[b])))
        round++;
      if (round == most_rounds) continue;
      busy_nodes.resize(std::max(busy_nodes.size(), round + 1));
      partners.resize(busy_nodes.size(), world_.rank());
      busy_nodes[round].insert({nodes_[a], nodes_[b]});
      if (world_.rank() == a || world_.rank() == b) partners[round] = a + b - world_.rank();
    }
    std::map<Pair, MeasuredLink> links;
    for (int pass = 0; pass < passes; pass++) {
      for (const int partner : partners) run_round(partner, links);
    }
    return links;
  }

 private:
  // Each link keeps its best figures. True if one has so far been measured only on a busy machine.
  bool measure_pairs(int partner, std::map<Pair, MeasuredLink>& links) {
    world_.barrier();
    const DisturbanceWatch disturbance;
    const MeasuredLink own = partner != world_.rank() ? meter_.measure(partner) : MeasuredLink{partner};
    const std::array figures{static_cast<double>(own.from), own.bytes_per_s, own.latency_s,
                             disturbance.share()};
    const std::vector<double> all = world_.all_gather(figures);
    const auto figure = [&](int rank, int index) { return all[figures.size() * rank + index]; };
    bool is_spoilt = false;
    for (int to = 0; to < world_.size(); to++) {
      const auto from = static_cast<int>(figure(to, 0));
      if (from == to) continue;
      const MeasuredLink found{from,
                               to,
                               kind_of(from, to),
                               figure(to, 1),
                               figure(to, 2),
                               std::max(figure(to, 3), figure(from, 3)),
                               figure(to, 3) + figure(from, 3)};
      MeasuredLink& link = links.try_emplace({from, to}, found).first->second;
      link.bytes_per_s = std::max(link.bytes_per_s, found.bytes_per_s);
      link.latency_s = std::min(link.latency_s, found.latency_s);
      link.disturbance = std::min(link.disturbance, found.disturbance);
      link.both_waits = std::min(link.both_waits, found.both_waits);
      is_spoilt = is_spoilt || is_busy(link.disturbance);
    }
    return is_spoilt;
  }

  LinkKind kind_of(int a, int b) const {
    if (nodes_[a] != nodes_[b]) return LinkKind::between_nodes;
    return numa_nodes_[a] >= 0 && numa_nodes_[a] == numa_nodes_[b] ? LinkKind::same_numa_node
                                                                   : LinkKind::same_node;
  }

  LinkMeter& meter_;
  const Communicator& world_;
  const std::vector<int>& nodes_;
  std::vector<double> numa_nodes_;  // Negative for a rank that spans several.
  Stopwatch watch_;
  double limit_s_;
  double patience_s_ = 1;
  int rounds_ = 0;
  bool is_cut_ = false;
};

std::vector<MeasuredLink> values_of(const std::map<Pair, MeasuredLink>& links) {
  std::vector<MeasuredLink> values;
  for (const auto& entry : links) values.push_back(entry.second);
  return values;
}

// A first look shares the machine with all other pairs. So suspects are measured again apart, beside a few
// sound links of their kinds.
std::vector<Outlier> confirm(std::vector<Outlier> suspects, std::map<Pair, MeasuredLink>& links,
                             Surveyor& surveyor) {
  constexpr int controls_of_a_kind = 3;
  std::set<Pair> suspected;
  std::map<LinkKind, int> wanted;
  for (const auto& [link, typical] : suspects) {
    suspected.insert(std::minmax(link.from, link.to));
    wanted[link.kind] = controls_of_a_kind;
  }
  std::vector<Pair> pairs;
  for (const auto& [pair, link] : links) {
    if (pair.first < pair.second && !suspected.contains(pair) && wanted[link.kind]-- > 0)
      pairs.push_back(pair);
  }
  pairs.insert(pairs.end(), suspected.begin(), suspected.end());
  const std::map<Pair, MeasuredLink> again = surveyor.measure_apart(pairs);

  // Where suspects outnumber the sound links, the fastest few are still sound.
  std::vector<MeasuredLink> fastest = values_of(again);
  std::ranges::sort(fastest, std::greater(), &MeasuredLink::bytes_per_s);
  std::map<LinkKind, int> taken;
  std::erase_if(fastest,
                [&](const MeasuredLink& link) { return ++taken[link.kind] > 2 * controls_of_a_kind; });
  std::erase_if(suspects, [&](const Outlier& suspect) {
    return again.contains({suspect.link.from, suspect.link.to});
  });
  for (const Outlier& outlier : find_outliers(values_of(again), fastest)) {
    if (suspected.contains(std::minmax(outlier.link.from, outlier.link.to))) suspects.push_back(outlier);
  }
  for (const auto& [pair, link] : again) {
    if (suspected.contains(std::minmax(pair.first, pair.second))) links[pair] = link;
  }
  return suspects;
}

}  // namespace

Survey survey_links(LinkMeter& meter, const Job& job, double limit_s) {
  const std::vector<int>& nodes = job.topology().node_of_rank;
  const Pairing pairing(nodes);
  Surveyor surveyor(meter, job, limit_s);
  std::map<Pair, MeasuredLink> links;
  for (int round = 0; round < pairing.rounds(); round++)
    surveyor.run_round(pairing.partner(round, job.world().rank()), links);

  Survey survey{.links = values_of(links), .is_complete = pairing.is_complete()};
  for (const LinkKind kind : kinds) {
    if (const MeasuredLink typical = typical_link(survey.links, kind); typical.bytes_per_s > 0)
      survey.typical.push_back(typical);
  }
  const std::vector<Outlier> suspects = confirm(find_outliers(survey.links, survey.links), links, surveyor);
  survey.is_cut = surveyor.is_cut();
  for (const Outlier& suspect : suspects)
    (is_certain(suspect) && !survey.is_cut ? survey.outliers : survey.doubtful).push_back(suspect);
  survey.links = values_of(links);
  survey.slow_nodes = common_causes(survey.links, survey.outliers, nodes);
  std::vector<int> themselves(nodes.size());
  std::iota(themselves.begin(), themselves.end(), 0);
  survey.slow_ranks = common_causes(survey.links, survey.outliers, themselves);
  std::erase_if(survey.slow_ranks,
                [&](int rank) { return std::ranges::count(survey.slow_nodes, nodes[rank]) > 0; });
  return survey;
}

}  // namespace fftbench
