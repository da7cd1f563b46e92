#include "cli/plan/outline.h"

#include <algorithm>
#include <map>

#include "plan/traffic.h"

namespace fftbench {
namespace {

Index most_with_one_peer(const std::vector<Message>& messages) {
  std::map<int, Index> counts;
  Index most = 0;
  for (const Message& message : messages) most = std::max(most, ++counts[message.peer]);
  return most;
}

// Adds one step to its group.
struct Tally {
  const Plan& plan;
  const Strategy& strategy;
  StepGroup& group;

  void name(const View& view, std::vector<std::string>& names) const {
    const std::string& buffer = plan.buffers[view.buffer].name;
    if (std::find(names.begin(), names.end(), buffer) == names.end()) names.push_back(buffer);
  }

  void touch(const View& view, std::vector<std::string>& names) const {
    name(view, names);
    group.memory_bytes += view.bytes();
    if (view.owner != plan.rank) group.neighbour_bytes += view.bytes();
  }

  void operator()(const Transform& step) const {
    group.engine = step.engine == Engine::native ? "native" : "vendor";
    for (const View& view : step.source) touch(view, group.reads);
    for (const View& view : step.target) touch(view, group.writes);
    if (!step.factor) return;
    name(*step.factor, group.reads);
    group.memory_bytes += std::min(step.factor->bytes(), step.factor->span_bytes());
  }

  void operator()(const Copy& step) const {
    touch(step.source, group.reads);
    touch(step.target, group.writes);
  }

  void operator()(const Clear& step) const { touch(step.target, group.writes); }

  void operator()(const Coding& step) const {
    touch(step.encodes ? step.values : step.coded, group.reads);
    touch(step.encodes ? step.coded : step.values, group.writes);
  }

  void operator()(const Exchange& step) const {
    group.messages += std::ssize(step.sends);
    for (const Message& message : step.sends) {
      name(message.view, group.reads);
      group.message_bytes += message.view.bytes();
    }
    for (const Message& message : step.receives) name(message.view, group.writes);
    for (const Copy& copy : step.copies) {
      name(copy.source, group.reads);
      name(copy.target, group.writes);
      group.neighbour_bytes += copy.source.bytes();
    }
    count_calls(step);
  }

  void count_calls(const Exchange& step) const {
    if (strategy.backend == Backend::mpi) {
      group.call = step.awaited_at_once ? "MPI_Alltoallv" : "MPI_Ialltoallv";
      if (is_beyond_alltoallv(step, strategy.message_limit_bytes)) group.call = "MPI_Ialltoallw";
      group.calls += std::max({most_with_one_peer(step.sends), most_with_one_peer(step.receives), Index{1}});
    } else if (!step.sends.empty() || !step.receives.empty()) {
      group.call = strategy.carrier() == Carrier::nccl ? "ncclSend" : "MPI_Isend";
      group.calls += std::ssize(step.sends);
    }
  }

  void operator()(const Await& /*step*/) const {}
  void operator()(const Fence& /*step*/) const {}
};

const char* kind_of(const Step& step) {
  if (std::holds_alternative<Transform>(step.work)) return "transform";
  if (std::holds_alternative<Copy>(step.work)) return "copy";
  if (std::holds_alternative<Clear>(step.work)) return "clear";
  if (const auto* coding = std::get_if<Coding>(&step.work)) return coding->encodes ? "encode" : "decode";
  return std::holds_alternative<Exchange>(step.work) ? "exchange" : "fence";
}

}  // namespace

std::vector<StepGroup> fold_steps(const Plan& plan, const Program& program, const Strategy& strategy) {
  std::vector<StepGroup> groups;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const Step& step : program) {
    if (std::holds_alternative<Await>(step.work)) continue;
    const auto* exchange = std::get_if<Exchange>(&step.work);
    const bool is_idle = exchange != nullptr && strategy.backend != Backend::mpi && exchange->sends.empty() &&
                         exchange->receives.empty() && exchange->copies.empty();
    if (is_idle) continue;
    if (step.name == "fence") places.erase({step.name, kind_of(step)});
    const std::size_t at = places.try_emplace({step.name, kind_of(step)}, groups.size()).first->second;
    if (at == groups.size()) groups.push_back({step.name, kind_of(step)});
    groups[at].count++;
    std::visit(Tally{plan, strategy, groups[at]}, step.work);
  }
  return groups;
}

std::vector<PeerRange> list_peers(const Program& program, int rank) {
  const Traffic total = traffic(program, rank);
  std::map<int, PeerRange> by_rank;
  for (const auto& [peer, bytes] : total.message_bytes) by_rank[peer].message_bytes = bytes;
  for (const auto& [peer, bytes] : total.neighbour_bytes) by_rank[peer].neighbour_bytes = bytes;
  std::vector<PeerRange> peers;
  for (const auto& [peer, range] : by_rank) {
    peers.push_back({peer, peer, 1, range.message_bytes, range.neighbour_bytes});
  }
  return peers;
}

std::vector<PeerRange> fold_peers(const std::vector<PeerRange>& peers) {
  std::vector<PeerRange> ranges;
  for (const PeerRange& peer : peers) {
    PeerRange* open = ranges.empty() ? nullptr : &ranges.back();
    const bool continues = open != nullptr && open->message_bytes == peer.message_bytes &&
                           open->neighbour_bytes == peer.neighbour_bytes &&
                           (open->count() == 1 || peer.first == open->last + open->stride);
    if (continues) {
      open->stride = peer.first - open->last;
      open->last = peer.first;
    } else {
      ranges.push_back(peer);
    }
  }
  return ranges;
}

}  // namespace fftbench
