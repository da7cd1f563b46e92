#include "engine/caller_plan.h"

#include <fmt/core.h>

#include "engine/agreement.h"
#include "mpi/waiting.h"
#include "plan/caller_steps.h"
#include "support/error.h"

namespace fftbench {
namespace {

void require_mpi() {
  if (!mpi_is_running()) throw InputError("MPI is not running. Use plans between MPI_Init and MPI_Finalize");
}

MPI_Comm usable(MPI_Comm comm) {
  require_mpi();
  int is_inter = 0;
  if (comm != MPI_COMM_NULL) MPI_Comm_test_inter(comm, &is_inter);
  if (comm == MPI_COMM_NULL || is_inter != 0)
    throw InputError("the communicator is null, or an intercommunicator");
  return comm;
}

// Boxes that are the blocks of a grid need no reshaping.
void adopt_matching_grid(Request& request, Problem& problem) {
  const auto ranks = static_cast<int>(problem.boxes.size());
  for (int rows = 1; rows <= ranks; rows++) {
    const Grid grid{rows, ranks / rows};
    if (request.pdims[0].value_or(grid[0]) != grid[0] || request.pdims[1].value_or(grid[1]) != grid[1] ||
        !is_split_by(problem, grid))
      continue;
    request.pdims = {grid[0], grid[1]};
    problem = on_grid(problem, grid);
    return;
  }
}

}  // namespace

CallerPlan::CallerPlan(MPI_Comm comm, const std::function<Order()>& order)
    : job_(usable(comm)), pool_(MemoryPool::of(comm)) {
  make_choice(order);
  prepare();
}

void CallerPlan::make_choice(const std::function<Order()>& order) {
  std::optional<Box> box;
  Problem problem;
  world().together([&] {
    const Order given = order();
    request_ = given.request;
    box = given.box;
    if (request_.shape.empty())
      throw InputError(R"("shape" is missing. Add one, such as "shape": [64, 64, 64])");
    const Description described = describe_request(request_);
    request_ = described.request;
    problem = described.problem;
    if (box && problem.bricks)
      throw InputError("bricks is set, but the ranks give boxes of their own. Remove one of the two");
  });
  require_same_request(request_, world());
  problem.for_caller = true;
  if (!problem.bricks) problem.boxes = tiling_boxes(box, problem.shape, world());
  if (std::ssize(problem.boxes) == world().size()) adopt_matching_grid(request_, problem);
  request_.device = request_.device.value_or(DeviceKind::cpu);  // It says where the caller's pointers point.
  job_.unusable_reason(*request_.device);
  const OnGpu gpu = job_.on_device(*request_.device);
  choice_ = choose(request_, problem, job_);
  request_ = resolved_request(request_, problem, choice_.strategy);
  yields_ = job_.shared_core(choice_.strategy.threads);
}

void CallerPlan::prepare() {
  const OnGpu gpu = job_.on_device(choice_.strategy.device);
  const Plan& plan = choice_.plan;
  const bool on_gpu = choice_.strategy.device == DeviceKind::gpu;
  // The caller may hold its arrays already. A GPU needs room for others too, to time its kernels on.
  Footprint own = footprint(plan, choice_.strategy);
  for (const int role : caller_roles) {
    if (on_gpu) continue;
    own.buffer_bytes -= plan.buffers[role].bytes;
    if (plan.buffers[role].space == Space::shared) own.shared_bytes -= plan.buffers[role].bytes;
  }
  require_memory(memory_need(own, choice_.strategy.device), choice_.problem, job_);

  Device& device = *machinery_.emplace(choice_, job_).device;
  const Together together = [&](const std::function<void()>& work) { world().together(work); };
  {
    const Memory trial =
        allocate_memory(on_gpu ? plan.buffers : std::vector<Buffer>{}, plan, device, together);
    prepared_.emplace(plan, device, *machinery_->transport, trial, together);
  }
  memory_.buffers.resize(role_count + 1);
  together([&] {
    memory_.buffers[factor_buffer] = device.allocate(plan.buffers[factor_buffer]);
    workspace_.emplace(plan, *machinery_, job_, memory_);
    arrays_.emplace(choice_, device, job_, *pool_, memory_);
  });
}

CallerPlan::~CallerPlan() {
  const OnGpu gpu = job_.on_device(choice_.strategy.device);
  if (pool_.use_count() == 1) pool_->close_neighbours();
  if (job_.ranks().front().gpu.visible_count > 0) job_.node().last_barrier("the node's ranks to end a plan");
  prepared_.reset();
  arrays_.reset();
  memory_ = {};
  machinery_.reset();
  pool_.reset();
}

void CallerPlan::abandon() {
  if (choice_.strategy.device == DeviceKind::gpu) return;
  prepared_.reset();
  arrays_.reset();
  memory_ = {};
  machinery_->device.reset();
}

std::unique_ptr<Allocation> CallerPlan::allocate_private(Index bytes) {
  const OnGpu gpu = job_.on_device(choice_.strategy.device);
  return machinery_->device->allocate({"array", bytes});
}

void CallerPlan::set_workspace(std::byte* start) {
  require_mpi();
  const OnGpu gpu = job_.on_device(choice_.strategy.device);
  workspace_->borrow(start, *pool_, choice_.strategy.device);
}

std::shared_ptr<Allocation> CallerPlan::allocate(Index bytes, const char* refusal) {
  require_mpi();
  refuse_together(refusal);
  const OnGpu gpu = job_.on_device(choice_.strategy.device);
  return pool_->allocate(bytes, choice_.strategy, *machinery_->device, job_);
}

void CallerPlan::free(const std::byte* start) {
  require_mpi();
  const OnGpu gpu = job_.on_device(choice_.strategy.device);
  pool_->free(start, world());
}

void CallerPlan::refuse_together(const char* refusal) const {
  world().together([&] {
    if (refusal != nullptr) throw InputError(fmt::format("on rank {}, {}", world().rank(), refusal));
  });
}

const char* CallerPlan::misuse(Operation operation) const {
  const Problem& problem = choice_.problem;
  const bool convolves = problem.workload == Workload::convolve;
  if (operation == Operation::set_kernel)
    return convolves ? nullptr : "only the workload convolve has a kernel";
  if (operation != Operation::apply)
    return problem.has_spectrum() ? nullptr : "only the workload fft has forward and inverse; call apply";
  if (problem.has_spectrum()) return "the workload fft has no apply; call forward or inverse";
  return convolves && !has_kernel_ ? "the convolution has no kernel yet; call set_kernel first" : nullptr;
}

void CallerPlan::run(Operation operation, const CallerArray& source, const CallerArray& target,
                     const char* refusal) {
  require_mpi();
  const OnGpu gpu = job_.on_device(choice_.strategy.device);
  set_yielding(yields_);
  constexpr std::array stages{Stage::forward, Stage::inverse, Stage::forward, Stage::setup};
  const Stage stage = stages[static_cast<int>(operation)];
  if (const char* wrong = misuse(operation)) refusal = wrong;
  if (refusal == nullptr) refusal = arrays_->accept(stage, source, target);

  // One small message settles all that the ranks must agree on.
  enum Vote { refused = caller_roles.size(), highest, lowest, vote_count };
  std::array<Index, vote_count> votes{};
  for (const int role : caller_roles) votes[role] = arrays_->needs_mirror(role) ? 1 : 0;
  votes[refused] = refusal != nullptr ? 1 : 0;
  votes[highest] = static_cast<Index>(operation);
  votes[lowest] = -votes[highest];
  std::array<Index, vote_count> spare{};
  world().spread_max(votes, spare, "the other ranks to begin a call");
  if (votes[highest] != -votes[lowest])
    throw InputError("the ranks call different functions of the plan at once");
  if (votes[refused] != 0) refuse_together(refusal);
  workspace_->complete();
  for (const int role : caller_roles) {
    if (votes[role] != 0) arrays_->provide_mirror(role);
  }

  StreamHandle stream = stream_.value_or(nullptr);
  arrays_->bind_and_load(stream);
  prepared_->enqueue(stage, {memory_, stream});
  arrays_->store(stream);
  if (!stream_) machinery_->device->synchronize(stream);
  has_kernel_ = has_kernel_ || stage == Stage::setup;
}

}  // namespace fftbench
