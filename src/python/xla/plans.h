// The plans of compiled XLA programs. A program names each by a text that is the same on every process, and
// the first call makes it, so that neither tracing nor compiling communicates. The text is JSON:
//
//   owner      who may close it
//   config     as for fftbench_plan_create
//   groups     lists of ranks that transform together, in the order of their parts; none if each works alone
//   blocks     none, or each member's input, output and any kernel block, as start, count and stride
//   workspace  the bytes that each call lends
#pragma once

#include <map>

#include "engine/caller_plan.h"

namespace fftbench {

struct XlaCall {
  std::string plan;
  Operation operation = Operation::forward;
  std::byte* source = nullptr;
  std::byte* kernel = nullptr;
  std::byte* target = nullptr;
  CallOptions options;
};

// Not for two threads at once. Its members are collective, and throw the same Error on a group's ranks.
class XlaPlans {
 public:
  // Takes the communicator whose ranks the groups name.
  void connect(MPI_Comm world) { world_ = world; }

  // Returns the warnings of a plan that it had to make.
  std::vector<std::string> run(const XlaCall& call);

  // Without an owner, all of them.
  void close(const std::optional<std::string>& owner);

 private:
  struct Entry {
    std::unique_ptr<CallerPlan> plan;
    std::string owner;
  };

  Entry make(const std::string& text);
  MPI_Comm own_group(const std::vector<std::vector<int>>& groups);

  MPI_Comm world_ = MPI_COMM_NULL;
  std::map<std::vector<int>, MPI_Comm> groups_;
  std::map<std::string, Entry> plans_;  // Sorted, so that every rank closes them in the same order.
};

}  // namespace fftbench
