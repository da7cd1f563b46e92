// The way from one rank to another, and which of those are slow.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace fftbench {

// A link is judged only against others of its kind.
enum class LinkKind { same_numa_node, same_node, between_nodes };
std::string name_of(LinkKind kind);

struct MeasuredLink {
  int from = 0;
  int to = 0;
  LinkKind kind = LinkKind::same_node;
  double bytes_per_s = 0;
  double latency_s = 0;  // Half of a round trip, and so the same both ways.
  // Of the time in which it was measured, the shares in which its two ranks waited for their cores.
  double disturbance = 0;  // The larger.
  double both_waits = 0;   // Their sum.
};

struct Outlier {
  MeasuredLink link;
  MeasuredLink typical;  // Only its figures count.
};

// What the faster quarter of that kind's links reach, since one slow rank of four spoils half of them.
MeasuredLink typical_link(const std::vector<MeasuredLink>& links, LinkKind kind);

bool is_narrow(const MeasuredLink& link, const MeasuredLink& typical);
bool is_late(const MeasuredLink& link, const MeasuredLink& typical);

// Those that are narrow or late beside the `typical` ones of their kinds. Where only one way of a pair is
// narrow, that way is to blame for the round trip too.
std::vector<Outlier> find_outliers(const std::vector<MeasuredLink>& links,
                                   const std::vector<MeasuredLink>& typical);

// Whether it would be an outlier even if all that its ranks waited for their cores had gone into its
// messages, and on a busy machine by a wide margin.
bool is_certain(const Outlier& outlier);

// The members whose links to most of their partners, and to two at least, are among the outliers. Ranks are
// members through `member_of_rank`: each its own, or its node.
std::vector<int> common_causes(const std::vector<MeasuredLink>& links, const std::vector<Outlier>& outliers,
                               const std::vector<int>& member_of_rank);

// Each rank's partner in each round, or the rank itself where it has none. A small job meets every pair. A
// large one meets a sample, within the nodes and between them.
class Pairing {
 public:
  explicit Pairing(const std::vector<int>& node_of_rank);

  int rounds() const { return node_rounds_ + job_rounds_; }
  int partner(int round, int rank) const;
  bool is_complete() const { return node_rounds_ == 0; }

 private:
  std::vector<int> node_of_rank_;
  std::vector<std::vector<int>> nodes_;
  int node_rounds_ = 0;
  int job_rounds_ = 0;
};

}  // namespace fftbench
