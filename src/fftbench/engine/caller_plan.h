// A plan on a caller's communicator, arrays and stream. Every language's binding is a thin layer over this.
#pragma once

#include "engine/caller_arrays.h"
#include "engine/workspace.h"

namespace fftbench {

enum class Operation { forward, inverse, apply, set_kernel };

// What a caller asks for. The box's range along the batch is ignored.
struct Order {
  Request request;
  std::optional<Box> box;
};

// Unless it says otherwise, each member is collective, and throws the same Error on every rank. A `refusal`
// is what the binding has found wrong with this rank's arguments.
class CallerPlan : Immovable {
 public:
  // `order` may throw on some ranks alone. If MPI isn't running or `comm` is unfit, it throws on this one.
  CallerPlan(MPI_Comm comm, const std::function<Order()>& order);
  ~CallerPlan();

  // These are local.
  const Request& resolved() const { return request_; }
  const Choice& choice() const { return choice_; }
  const Communicator& world() const { return job_.world(); }
  Index workspace_bytes() const { return workspace_->bytes(); }
  void set_stream(StreamHandle stream) { stream_ = stream; }
  int gpu_ordinal() const { return job_.ranks()[world().rank()].gpu.ordinal; }
  std::unique_ptr<Allocation> allocate_private(Index bytes);

  void set_workspace(std::byte* start);
  std::shared_ptr<Allocation> allocate(Index bytes, const char* refusal = nullptr);
  void free(const std::byte* start);

  // Allocates nothing once it has met arrays of this kind.
  void run(Operation operation, const CallerArray& source, const CallerArray& target,
           const char* refusal = nullptr);

  // Local. Gives back what memory it can without the other ranks; the plan must then be leaked.
  void abandon();

 private:
  void make_choice(const std::function<Order()>& order);
  void prepare();
  void refuse_together(const char* refusal) const;
  const char* misuse(Operation operation) const;

  Job job_;
  std::shared_ptr<MemoryPool> pool_;
  Request request_;
  Choice choice_;
  std::optional<Machinery> machinery_;
  Memory memory_;
  std::optional<Workspace> workspace_;
  std::optional<CallerArrays> arrays_;
  std::optional<PreparedPlan> prepared_;
  std::optional<StreamHandle> stream_;
  bool yields_ = false;
  bool has_kernel_ = false;
};

}  // namespace fftbench
