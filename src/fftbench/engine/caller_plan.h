// The one front door: a plan on a caller's arrays and stream. The command and every language's binding are
// its callers.
#pragma once

#include <atomic>
#include <deque>

#include "engine/context.h"
#include "engine/workspace.h"
#include "plan/traffic.h"

namespace fftbench {

enum class Operation { forward, inverse, apply, set_kernel };

// Whether it reads the output's block and writes the input's.
inline bool runs_back(Operation operation, bool adjoint) {
  return (operation == Operation::inverse) != adjoint;
}

struct CallOptions {
  std::byte* workspace = nullptr;
  std::optional<StreamHandle> stream;  // With none here or from set_stream, the call waits for its result.
  bool adjoint = false;
  Index tag = 0;
  bool keeps_source = false;  // Whatever the problem allows.
  std::string refusal;        // What the binding has found wrong with this rank's arguments.
  StepHook after_step;
};

// Unless it says otherwise, each member is collective, and throws the same Error on every rank. Any thread
// may call them.
class CallerPlan : Immovable {
 public:
  // With `may_keep_private`, `allocate` gives private memory where shared memory is short. A workspace that
  // the caller lends is taken to have `most_workspace_bytes` at most.
  struct Limits {
    bool may_keep_private = false;
    std::optional<Index> most_workspace_bytes;
  };

  // The context's mutex is held.
  CallerPlan(std::shared_ptr<Context> context, Choice choice, const Limits& limits);
  ~CallerPlan();

  // These are local.
  const Choice& choice() const { return choice_; }
  const Communicator& world() const { return world_; }
  Device& device() const { return *hardware_->device; }
  const Footprint& footprint() const { return footprint_; }  // With the arrays, and the exact scratch.
  const Workspace& workspace() const { return *workspace_; }
  Index workspace_bytes() const { return workspace_bytes_; }
  std::optional<StreamHandle> stream();
  void set_stream(StreamHandle stream);
  int gpu_ordinal() const { return context_->job.ranks()[world_.rank()].gpu.ordinal; }
  std::unique_ptr<Allocation> allocate_private(Index bytes);

  // For later calls that bring none.
  void set_workspace(std::byte* start, const std::string& refusal = {});

  // Allocates now what calls on arrays as planned would.
  void own_workspace();

  // See PoolRequest.
  std::shared_ptr<Allocation> allocate(Index bytes, bool is_collected, const std::string& refusal = {});
  void free(const std::byte* start);
  void collect_arrays() { context_->pool.collect(world_); }

  // The ranks agree in one short message, and nothing is allocated, once it has met arrays of this kind.
  void run(Operation operation, const CallerArray& source, const CallerArray& target,
           const CallOptions& options = {});

  // Local. Gives back what memory it can without the other ranks; the plan must then be leaked.
  void abandon();

 private:
  // One program, for arrays that lie in one way on each rank.
  struct Variant {
    ProgramId program = ProgramId::forward;
    std::optional<Problem> problem;  // Unless it is the plan's own.
    Plan plan;
    Buffers buffers;
    std::optional<PreparedPlan> prepared;
  };

  // What one rank brings to a call.
  struct CallForm {
    ProgramId program = ProgramId::forward;
    bool adjoint = false;
    ArrayForms arrays;
    Loan loan;

    bool operator==(const CallForm&) const = default;
  };

  // Every rank lists the same calls in the same order, each with its own form.
  struct KnownCall {
    CallForm form;
    Variant* variant = nullptr;
    CallMemory memory;
  };

  std::unique_ptr<Variant> make_variant(ProgramId program, std::optional<Problem> problem);
  Variant& variant_for(const CallForm& form);
  KnownCall& learn(const CallForm& form);
  std::optional<std::size_t> agree(const CallForm& form, Operation operation, Index tag,
                                   const std::string& refusal);
  void refuse_together(const std::string& refusal) const;
  void check_use(Operation operation, bool adjoint) const;
  void check_gpu_use(std::span<std::byte* const> pointers, StreamHandle stream) const;
  OnGpu on_device() const { return context_->job.on_device(choice_.strategy.device); }

  std::shared_ptr<Context> context_;
  Choice choice_;
  Limits limits_;
  Communicator world_;  // Its own, so that different plans may run at once.
  Communicator node_;
  bool has_neighbours_;
  bool yields_;
  Footprint footprint_;
  Index workspace_bytes_ = 0;
  std::optional<Hardware> hardware_;
  std::optional<Workspace> workspace_;
  std::deque<std::unique_ptr<Variant>> variants_;  // Those of the plan's own problem come first.
  std::deque<KnownCall> calls_;

  std::mutex mutex_;
  std::atomic<int> callers_ = 0;
  std::byte* usual_workspace_ = nullptr;
  std::optional<StreamHandle> usual_stream_;
  StreamMark last_call_;  // The next must follow it, since they share memory and the fence.
  bool has_kernel_ = false;
};

}  // namespace fftbench
