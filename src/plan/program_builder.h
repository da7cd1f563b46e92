// Collects one rank's steps, the names of every rank's phases, and the sizes that the buffers must have.
#pragma once

#include <string>
#include <vector>

#include "plan/array.h"
#include "plan/plan.h"

namespace fftbench {

struct ProgramBuilder {
  const Problem& problem;
  const Strategy& strategy;
  const Topology& topology;
  int rank = 0;
  std::vector<Buffer>& buffers;

  Program steps;
  std::vector<std::string> phases;
  int exchange_count = 0;

  bool shares_memory() const { return strategy.backend == Backend::peer; }

  // Whether this rank can load and store in the other's buffers.
  bool reaches(int other) const {
    return other == rank || (shares_memory() && topology.same_node(rank, other));
  }

  // Whether any two ranks need messages.
  bool sends_messages() const {
    const std::vector<int>& nodes = topology.node_of_rank;
    return !shares_memory() || std::ranges::any_of(nodes, [&](int node) { return node != nodes.front(); });
  }

  void reserve(int buffer, Index bytes) { buffers[buffer].bytes = std::max(buffers[buffer].bytes, bytes); }

  // Every rank declares the same phases, whether or not it has steps in them.
  void declare(const std::string& phase) {
    if (std::ranges::find(phases, phase) == phases.end()) phases.push_back(phase);
  }

  int start_exchange(const std::string& phase, Exchange exchange) {
    exchange.id = exchange_count;
    steps.push_back({phase, std::move(exchange)});
    return exchange_count++;
  }

  void fence() {
    declare("fence");
    steps.push_back({"fence", Fence{}});
  }
};

}  // namespace fftbench
