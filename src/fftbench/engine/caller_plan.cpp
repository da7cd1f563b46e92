#include "engine/caller_plan.h"

#include <fmt/core.h>

#include <cstring>

#include "engine/green.h"
#include "engine/memory_check.h"
#include "mpi/waiting.h"
#include "plan/callers_grid.h"
#include "support/error.h"

namespace fftbench {
namespace {

constexpr std::size_t word_bits = 64;
constexpr std::size_t most_calls = 4 * word_bits;
constexpr std::size_t most_variants = 24;

// The rows and columns of a grid in column-major order are those of its transpose.
Strategy for_transport(const Choice& choice) {
  Strategy strategy = choice.strategy;
  const auto callers = on_grid(choice.problem, strategy).callers_grid;
  if (callers && callers->positions.size() > 1 && callers->positions[1] == Grid{1, 0})
    std::swap(strategy.grid[0], strategy.grid[1]);
  return strategy;
}

bool have_one_plan(const std::optional<Problem>& a, const std::optional<Problem>& b) {
  if (!a || !b) return !a && !b;
  const auto parts = [](const Problem& problem) {
    return std::tie(problem.input, problem.output, problem.kernel, problem.in_place, problem.ends_nest,
                    problem.adjoint, problem.overwrites_input);
  };
  return parts(*a) == parts(*b);
}

class Counted : Immovable {
 public:
  explicit Counted(std::atomic<int>& count) : count_(count), is_first_(count++ == 0) {}
  ~Counted() { count_--; }
  bool is_alone() const { return is_first_ && count_ == 1; }

 private:
  std::atomic<int>& count_;
  bool is_first_;
};

}  // namespace

CallerPlan::CallerPlan(std::shared_ptr<Context> context, Choice choice, const Limits& limits)
    : context_(std::move(context)),
      choice_(std::move(choice)),
      limits_(limits),
      world_(context_->job.world().handle()),
      node_(context_->job.node().handle()),
      has_neighbours_(choice_.strategy.backend == Backend::peer && node_.size() > 1),
      yields_(context_->job.shared_core(choice_.strategy.device == DeviceKind::cpu ? choice_.strategy.threads
                                                                                   : 1)),
      footprint_(fftbench::footprint(choice_.plan, choice_.strategy)) {
  const OnGpu on_gpu = on_device();
  const DeviceKind kind = choice_.strategy.device;
  context_->pool.collect(world_);
  // The caller may hold its arrays already. A GPU needs room for others too, to time its kernels on.
  Footprint own = footprint_;
  for (const int role : {input_buffer, output_buffer}) {
    const Buffer& buffer = choice_.plan.buffers[role];
    own.buffer_bytes -= kind == DeviceKind::cpu ? buffer.bytes : 0;
    own.shared_bytes -= buffer.space == Space::shared ? buffer.bytes : 0;
  }
  hardware_.emplace(for_transport(choice_), context_->job, Communicators{world_, node_});
  hardware_->transport->connect(choice_.plan);  // NCCL's connections take memory.
  require_memory(memory_need(own, kind), choice_.problem, context_->job);

  footprint_.scratch_bytes = 0;
  for (const ProgramId program : {ProgramId::setup, ProgramId::forward, ProgramId::inverse}) {
    if (!has_program(choice_.problem, program)) continue;
    const Buffers& buffers = variants_.emplace_back(make_variant(program, {}))->buffers;
    footprint_.scratch_bytes = std::max(footprint_.scratch_bytes, buffers.back().bytes);
    workspace_bytes_ = std::max(workspace_bytes_, fftbench::workspace_bytes(buffers));
  }
  // cuFFT's plans have taken memory by now.
  if (kind == DeviceKind::gpu)
    require_memory(memory_need({workspace_bytes_}, kind), choice_.problem, context_->job);
  workspace_bytes_ = std::min(workspace_bytes_, limits.most_workspace_bytes.value_or(workspace_bytes_));
  workspace_.emplace(*hardware_, context_->pool, kind, workspace_bytes_);
  if (!choice_.problem.open) return;
  Buffers factor(role_count + 1);
  factor[factor_buffer] = choice_.plan.buffers[factor_buffer];
  workspace_->provide(factor, {}, {}, [] {});
  world_.together([&] { load_green(choice_.problem, choice_.plan, device(), workspace_->own_memory()); });
}

CallerPlan::~CallerPlan() {
  const OnGpu on_gpu = on_device();
  calls_.clear();
  variants_.clear();
  workspace_.reset();
  hardware_.reset();
  last_call_ = {};
}

void CallerPlan::abandon() {
  if (choice_.strategy.device == DeviceKind::gpu) return;
  calls_.clear();
  variants_.clear();
  workspace_.reset();
  hardware_->device.reset();
}

std::unique_ptr<CallerPlan::Variant> CallerPlan::make_variant(ProgramId program,
                                                              std::optional<Problem> problem) {
  const Strategy& strategy = choice_.strategy;
  auto variant = std::make_unique<Variant>(program, std::move(problem));
  Plan& plan = variant->plan;
  world_.together([&] {
    plan = make_plan(variant->problem.value_or(choice_.problem), strategy, context_->job.topology(),
                     world_.rank(), program);
    plan.buffers[factor_buffer] = choice_.plan.buffers[factor_buffer];
    variant->buffers = plan.buffers;
    variant->buffers.push_back({"scratch", scratch_bytes(plan, device())});
  });
  hardware_->transport->connect(plan);
  // Arrays that lie otherwise are met in a call, when there may be no room to time steps on others.
  const bool times_steps =
      !variant->problem && (strategy.device == DeviceKind::gpu || strategy.planning == Planning::measure);
  const Memory trial =
      times_steps || strategy.device == DeviceKind::cpu
          ? allocate_memory(times_steps ? plan.buffers : Buffers{}, plan, device(), hardware_->together)
          : Memory{};
  variant->prepared.emplace(plan, device(), *hardware_->transport, trial, hardware_->together);
  return variant;
}

CallerPlan::Variant& CallerPlan::variant_for(const CallForm& form) {
  std::vector<ArrayForms> ranks;
  for (const std::string& bytes :
       world_.all_gather(std::string(reinterpret_cast<const char*>(&form.arrays), sizeof form.arrays)))
    std::memcpy(static_cast<void*>(&ranks.emplace_back()), bytes.data(), bytes.size());
  const auto find = [&](const std::optional<Problem>& problem) {
    return std::ranges::find_if(variants_, [&](const auto& variant) {
      return variant->program == form.program && have_one_plan(variant->problem, problem);
    });
  };
  const auto planned = find({});
  std::optional<Problem> problem;
  world_.together([&] {
    problem = problem_for(ranks, form.program, form.adjoint, choice_.problem,
                          planned != variants_.end() ? (*planned)->plan : choice_.plan);
  });
  if (const auto found = find(problem); found != variants_.end()) return **found;
  if (variants_.size() == most_variants) {
    calls_.clear();
    variants_.erase(
        std::ranges::find_if(variants_, [](const auto& variant) { return variant->problem.has_value(); }));
  }
  return *variants_.emplace_back(make_variant(form.program, std::move(problem)));
}

CallerPlan::KnownCall& CallerPlan::learn(const CallForm& form) {
  Variant& variant = variant_for(form);
  CallMemory memory = workspace_->provide(variant.buffers, form.arrays, form.loan, [&] { calls_.clear(); });
  if (calls_.size() == most_calls) calls_.pop_front();
  return calls_.emplace_back(form, &variant, std::move(memory));
}

// Gives the first known call that every rank's form matches. A value is the same on all ranks if no bit is
// set in both the union of the values and the union of their complements.
std::optional<std::size_t> CallerPlan::agree(const CallForm& form, Operation operation, Index tag,
                                             const std::string& refusal) {
  enum Word { refuses = most_calls / word_bits, has_no_garbage, call, not_call, tags, not_tags, word_count };
  std::array<std::uint64_t, word_count> words{};
  for (std::size_t i = 0; i < calls_.size(); i++)
    words[i / word_bits] |= std::uint64_t{calls_[i].form != form} << i % word_bits;
  words[refuses] = refusal.empty() ? 0 : 1;
  words[has_no_garbage] = context_->pool.has_garbage() ? 0 : 1;
  words[call] = 2 * static_cast<std::uint64_t>(operation) + (form.adjoint ? 1 : 0);
  words[tags] = tag;
  words[not_call] = ~words[call];
  words[not_tags] = ~words[tags];
  std::array<std::uint64_t, word_count> spare{};
  world_.spread_bits(words, spare, "the other ranks to begin a call");
  if ((words[call] & words[not_call]) != 0)
    throw InputError("the ranks call different functions of the plan at once");
  if (words[refuses] != 0) refuse_together(refusal);
  if ((words[tags] & words[not_tags]) != 0)
    throw InputError("the ranks pass different tags, so they are not making the same call");
  if (words[has_no_garbage] == 0) context_->pool.collect(world_);
  for (std::size_t i = 0; i < calls_.size(); i++) {
    if ((words[i / word_bits] >> i % word_bits & 1) == 0) return i;
  }
  return std::nullopt;
}

void CallerPlan::refuse_together(const std::string& refusal) const {
  world_.together([&] {
    if (!refusal.empty()) throw InputError(fmt::format("on rank {}, {}", world_.rank(), refusal));
  });
}

void CallerPlan::check_use(Operation operation, bool adjoint) const {
  const Problem& problem = choice_.problem;
  if (operation == Operation::set_kernel) {
    if (!choice_.plan.kernel) throw InputError("only the workloads convolve and multiply have a kernel");
    if (adjoint) throw InputError("set_kernel has no adjoint");
  } else if (operation != Operation::apply) {
    if (!problem.has_spectrum())
      throw InputError("only the workload fft has forward and inverse; call apply");
  } else if (problem.has_spectrum()) {
    throw InputError("the workload fft has no apply; call forward or inverse");
  } else if (choice_.plan.kernel && !has_kernel_) {
    throw InputError("the plan has no kernel yet; call set_kernel first");
  }
}

void CallerPlan::check_gpu_use(std::span<std::byte* const> pointers, StreamHandle stream) const {
  if (is_capturing(stream))
    throw InputError(
        "the stream is capturing a graph, whose replays would skip the plan's waits and messages");
  for (const std::byte* pointer : pointers) {
    const PointerHome home = pointer != nullptr ? home_of(pointer) : PointerHome{.is_mapped = true};
    if (home.is_mapped || home.gpu == gpu_ordinal()) continue;
    throw InputError(fmt::format("an array or the workspace is on {}, but the plan is on GPU {}",
                                 home.gpu ? fmt::format("GPU {}", *home.gpu) : "the host", gpu_ordinal()));
  }
}

void CallerPlan::run(Operation operation, const CallerArray& source, const CallerArray& target,
                     const CallOptions& options) {
  require_mpi();
  if (world_.is_forked() && (world_.size() > 1 || choice_.strategy.device == DeviceKind::gpu || callers_ > 0))
    throw InputError(
        "a forked process can use its parent's plan only on one rank, on the CPU, and while it is idle");
  const Counted caller(callers_);
  const std::scoped_lock lock(mutex_);
  const OnGpu on_gpu = on_device();
  const bool is_on_gpu = choice_.strategy.device == DeviceKind::gpu;
  set_yielding(yields_);
  const std::optional<StreamHandle> stream = options.stream ? options.stream : usual_stream_;
  std::byte* const workspace = options.workspace != nullptr ? options.workspace : usual_workspace_;
  CallForm form{operation == Operation::set_kernel      ? ProgramId::setup
                : runs_back(operation, options.adjoint) ? ProgramId::inverse
                                                        : ProgramId::forward,
                options.adjoint};
  TakenArrays arrays;
  std::string refusal;
  try {
    if (world_.size() > 1 && !caller.is_alone())
      throw InputError(
          "two threads call the plan at once, and the ranks could take them in different orders. Give each "
          "thread a plan");
    check_use(operation, options.adjoint);
    if (!options.refusal.empty()) throw InputError(options.refusal);
    arrays = take_arrays(choice_, form.program, source, target, context_->pool, has_neighbours_);
    form.arrays = arrays.forms;
    form.arrays.keeps_source = options.keeps_source && form.program == ProgramId::inverse;
    form.loan = workspace_->loan_of(workspace, has_neighbours_);
    const auto& [input, output, kernel] = arrays.starts;
    if (is_on_gpu)
      check_gpu_use(std::array{input, output, kernel, form.loan.is_given ? workspace : nullptr},
                    stream.value_or(nullptr));
  } catch (const Error& error) {
    refusal = error.what();
  }
  const std::optional<std::size_t> known = agree(form, operation, options.tag, refusal);

  std::optional<Job::Turn> turn;
  if (is_on_gpu) turn.emplace(context_->job, world_);
  KnownCall& call = known ? calls_[*known] : learn(form);
  const Memory& memory = call.memory.at(arrays, workspace, world_.rank());
  if (is_on_gpu) last_call_.make_wait(stream.value_or(nullptr));
  call.variant->prepared->enqueue(form.program, {memory, stream.value_or(nullptr)}, options.after_step);
  if (!stream) device().synchronize(nullptr);
  if (stream && is_on_gpu) last_call_.set(*stream);
  has_kernel_ = has_kernel_ || form.program == ProgramId::setup;
}

std::optional<StreamHandle> CallerPlan::stream() {
  const std::scoped_lock lock(mutex_);
  return usual_stream_;
}

void CallerPlan::set_stream(StreamHandle stream) {
  const std::scoped_lock lock(mutex_);
  usual_stream_ = stream;
}

void CallerPlan::set_workspace(std::byte* start, const std::string& refusal) {
  require_mpi();
  const std::scoped_lock lock(mutex_);
  const OnGpu on_gpu = on_device();
  std::string fault = refusal;
  try {
    workspace_->loan_of(start, has_neighbours_);
  } catch (const InputError& error) {
    fault = error.what();
  }
  refuse_together(fault);
  calls_.clear();
  workspace_->release();
  usual_workspace_ = start;
}

void CallerPlan::own_workspace() {
  const std::scoped_lock lock(mutex_);
  const OnGpu on_gpu = on_device();
  Buffers buffers = choice_.plan.buffers;
  buffers.push_back({"scratch", footprint_.scratch_bytes});
  workspace_->provide(buffers, {}, {}, [&] { calls_.clear(); });
}

std::unique_ptr<Allocation> CallerPlan::allocate_private(Index bytes) {
  const std::scoped_lock lock(mutex_);
  const OnGpu on_gpu = on_device();
  return device().allocate({"array", bytes});
}

std::shared_ptr<Allocation> CallerPlan::allocate(Index bytes, bool is_collected, const std::string& refusal) {
  require_mpi();
  const std::scoped_lock lock(context_->mutex);
  const OnGpu on_gpu = on_device();
  context_->job.world().together([&] {
    if (!refusal.empty()) throw InputError(fmt::format("on rank {}, {}", world_.rank(), refusal));
  });
  // Private arrays take a field of shared workspace more, which is a little larger as bins.
  const Index spare_bytes =
      std::max(choice_.plan.input.bytes(), choice_.plan.output.bytes()) / 8 * 9 + workspace_bytes_;
  const bool must_share = choice_.strategy.backend == Backend::peer && !limits_.may_keep_private;
  return context_->pool.allocate({bytes, choice_.strategy, must_share, spare_bytes, is_collected});
}

void CallerPlan::free(const std::byte* start) {
  require_mpi();
  const std::scoped_lock lock(context_->mutex);
  context_->pool.free(start);
}

}  // namespace fftbench
