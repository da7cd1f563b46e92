// A workload as a chain of trips between arrays, with the arrays placed in buffers. It is the same on every
// rank.
#pragma once

#include <optional>
#include <vector>

#include "plan/array.h"
#include "plan/route.h"

namespace fftbench {

struct Trip {
  Action action = Action::forward;
  Leg leg;  // Without passes, the trip only copies.
  Array from;
  Array to;
  std::optional<Array> factor;  // For Action::convolve.
  double scale = 1;
  double edge_weight = 1;     // Of the target's bins 0 and n / 2 along the halved axis, for an adjoint.
  bool adds = false;          // To its target. Only a copy can.
  bool keeps_source = false;  // Since the caller or a later trip reads it too.

  bool sends_messages = false;  // On any rank.
  int chunk_dim = batch_dim;
  int chunks = 1;

  bool fetches() const { return from.distribution != leg.work; }
  bool returns() const { return to.distribution != leg.work; }

  // The lines that a rank transforms, as long as they are in `array`.
  Box lines(const Array& array, int rank) const;
  Box most_lines(const Array& array) const;  // Of any rank.
  Box chunk_of(const Box& box, int chunk) const { return split(box, chunk_dim, chunks, chunk); }
};

using Chain = std::vector<Trip>;

// Array k is the source of trip k, and the target of the trip before.
template <class Change>
void change_array(Chain& chain, std::size_t k, Change change) {
  if (k > 0) change(chain[k - 1].to);
  if (k < chain.size()) change(chain[k].from);
}

// The same trips from the last array to the first, with their actions unchanged.
void reverse(Chain& chain);

struct Ends {
  Array input;
  Array output;  // Of a gradient, all the components.
};

// Where a program has no chain, it only reshapes.
struct Chains {
  Chain setup;
  Chain forward;
  Chain inverse;
  Ends ends;
  std::optional<Trip> middle;  // That of the workload which has a factor, if any has.
};

// For a problem that is on its grid, of any workload but halo.
Chains make_chains(const Problem& problem, const Strategy& strategy, const Topology& topology);

}  // namespace fftbench
