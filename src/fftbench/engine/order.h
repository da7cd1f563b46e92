// From what a library's caller asks for to its plan.
#pragma once

#include "engine/caller_plan.h"

namespace fftbench {

// One rank's array at one end. Without a batch, a box has the whole of it.
struct GivenBlock {
  Box box;
  bool has_batch = false;
  std::optional<Coord> strides;
};

struct Order {
  Request request;
  std::optional<GivenBlock> input;
  std::optional<GivenBlock> output;
  std::optional<Index>
      lent_bytes;  // Of a workspace that was sized before the plan, which allocates the rest.
};

struct OrderedPlan {
  Request resolved;
  std::unique_ptr<CallerPlan> plan;
};

// Collective, and throws the same Error on every rank, even where `order` throws on some alone.
OrderedPlan order_plan(MPI_Comm comm, const std::function<Order()>& order);

struct Forecast {
  Request request;  // Described.
  Plan plan;        // Its views hold, whatever the backend.
  Index workspace_bytes = 0;
};

// Local, and needs no MPI. The workspace is at least any rank's.
Forecast forecast(const Request& request, int ranks, int rank);

}  // namespace fftbench
