// A program folded for people to read: like steps become one line, and like peers one range.
#pragma once

#include <string>
#include <vector>

#include "plan/plan.h"

namespace fftbench {

// The steps of one phase and kind, such as every chunk's transform. A fence between two trips stands alone.
struct StepGroup {
  std::string phase;
  std::string
      kind;  // "transform", "copy", "clear", "encode", "decode", "exchange" (with its wait) or "fence".
  std::string engine;  // For a transform.
  int count = 0;
  Index memory_bytes = 0;
  Index neighbour_bytes = 0;
  Index message_bytes = 0;  // Sent.
  Index messages = 0;
  std::string call;                // The function that sends them,
  Index calls = 0;                 // and how often it is called.
  std::vector<std::string> reads;  // The names of buffers.
  std::vector<std::string> writes;
};

// `program` is one of the plan's. The groups are in the order of their first steps.
std::vector<StepGroup> fold_steps(const Plan& plan, const Program& program, const Strategy& strategy);

// The ranks first, first + stride, ... last, with each of which a rank exchanges the same bytes.
struct PeerRange {
  int first = 0;
  int last = 0;
  int stride = 1;
  Index message_bytes = 0;    // Sent.
  Index neighbour_bytes = 0;  // Loaded from or stored to its memory.

  int count() const { return (last - first) / stride + 1; }
};

// One range for each peer, by rank.
std::vector<PeerRange> list_peers(const Program& program, int rank);

std::vector<PeerRange> fold_peers(const std::vector<PeerRange>& peers);

}  // namespace fftbench
