#include "engine/order.h"

#include <fmt/core.h>

#include <thread>

#include "engine/agreement.h"
#include "plan/defaults.h"
#include "support/error.h"

namespace fftbench {
namespace {

Description describe_order(const Request& request) {
  if (request.shape.empty())
    throw InputError(R"("shape" is missing. Add one, such as "shape": [64, 64, 64])");
  Description described = describe_request(request);
  refuse_combination(described.request, described.problem);
  return described;
}

Box without_halos(Box box, const Problem& problem) {
  if (box.empty()) return box;
  for (int d = 0; d < dims; d++)
    box = with_range(box, d, box.lo[d] + problem.halo_width[d], box.hi[d] - problem.halo_width[d]);
  return box;
}

void check_block(const std::optional<GivenBlock>& block, const char* name, Index batch, int rank) {
  if (!block) return;
  const auto refuse = [&](const std::string& fault) {
    throw InputError(fmt::format("the {} block of rank {} {}", name, rank, fault));
  };
  const Box box = with_range(block->box, batch_dim, 0, batch);
  if (box.empty()) return;
  if (block->has_batch && block->box != box)
    refuse(fmt::format("must have the whole batch, which is {}", batch));
  for (int d = 0; d < dims && block->strides; d++) {
    if (box.extent(d) > 1 && (*block->strides)[d] <= 0) refuse("has a stride that is not positive");
  }
  if (block->strides && !has_distinct_elements({.box = box, .strides = *block->strides}))
    refuse("has strides that put two elements in one place");
}

std::vector<Addressing> all_addressing(const std::optional<GivenBlock>& block, const Communicator& world) {
  if (!world.any(block && block->strides)) return {};
  std::array<double, dims> own{};
  for (int d = 0; d < dims; d++)
    own[d] = static_cast<double>(block && block->strides ? std::max<Index>((*block->strides)[d], 1) : 1);
  const std::vector<double> all = world.all_gather(own);
  std::vector<Addressing> addressing(world.size());
  for (std::size_t i = 0; i < all.size(); i++)
    addressing[i / dims].strides[i % dims] = static_cast<Index>(all[i]);
  return addressing;
}

void add_blocks(const Order& order, const Request& request, Problem& problem, const Communicator& world) {
  const Coord result_shape = output_shape(problem);
  const auto box_of = [](const std::optional<GivenBlock>& block, const Coord& shape) {
    return block ? std::optional(with_range(block->box, batch_dim, 0, shape[batch_dim])) : std::nullopt;
  };
  std::optional<Box> input = box_of(order.input, problem.shape);
  std::optional<Box> output = box_of(order.output, result_shape);
  world.together([&] {
    if (input && !request.bricks.empty())
      throw InputError("bricks is set, but the ranks give boxes of their own. Remove one of the two");
    check_block(order.input, "input", problem.shape[batch_dim], world.rank());
    check_block(order.output, "output", result_shape[batch_dim], world.rank());
    if (problem.workload != Workload::halo) return;
    // A box alone is the block without halos, at whichever end that is.
    if (problem.halo_adds && input && order.input->strides) input = without_halos(*input, problem);
    if (!problem.halo_adds && output) output = without_halos(*output, problem);
    if (input && output && *input != *output && !(input->empty() && output->empty())) {
      throw InputError(fmt::format(
          "on rank {}, the block with halos is not the other one grown by the halo's width", world.rank()));
    }
    if (!input) input = output;
    output.reset();
  });
  if (std::vector<Box> boxes = tiling_boxes(input, "field", problem.shape, request, world); !boxes.empty())
    problem.input.boxes = std::move(boxes);
  problem.output.boxes = tiling_boxes(output, "result", result_shape, request, world);
  problem.input.addressing = all_addressing(order.input, world);
  problem.output.addressing = all_addressing(order.output, world);
}

Strategy likely_strategy(const Request& request, const Problem& problem, Backend backend,
                         const Topology& topology) {
  Strategy strategy{.grid = *fixed_grid(request, topology.rank_count()),
                    .backend = backend,
                    .device = request.device.value_or(DeviceKind::cpu)};
  strategy.engines = request.engine == std::vector{Engine::vendor}
                         ? std::array{Engine::vendor, Engine::vendor, Engine::vendor, Engine::vendor}
                         : default_engines(problem, strategy.device);
  strategy.threads =
      request.threads.value_or(std::max(1, static_cast<int>(std::thread::hardware_concurrency())));
  strategy.chunks = request.chunks.value_or(fewest_chunks(problem, strategy, topology));
  return strategy;
}

// The low ranks have the largest blocks. A plan that needs more than this all the same keeps to it, and
// allocates the rest.
Index workspace_bound(const Request& request, const Problem& problem, int ranks) {
  const Topology topology = block_topology(ranks, ranks);
  Index bound = 0;
  for (const Backend backend : {Backend::mpi, Backend::peer}) {
    const Strategy strategy = likely_strategy(request, problem, backend, topology);
    for (const int rank : {0, ranks - 1}) {
      Plan plan = make_plan(problem, strategy, topology, rank);
      plan.buffers.push_back({"scratch", footprint(plan, strategy).scratch_bytes});
      bound = std::max(bound, workspace_bytes(plan.buffers));
    }
  }
  return bound;
}

bool can_forecast(const Request& request) {
  return (request.pdims[0] || request.pdims[1]) && !request.any_strides;
}

}  // namespace

OrderedPlan order_plan(MPI_Comm comm, const std::function<Order()>& order) {
  const std::shared_ptr<Context> context = Context::of(comm);
  const std::scoped_lock lock(context->mutex);
  Job& job = context->job;
  const Communicator& world = job.world();
  Order given;
  Description described;
  world.together([&] {
    given = order();
    described = describe_order(given.request);
  });
  auto& [request, problem] = described;
  require_same_request(request, world);
  add_blocks(given, request, problem, world);
  request.device = request.device.value_or(DeviceKind::cpu);  // It says where the caller's pointers point.
  job.unusable_reason(*request.device);
  const OnGpu on_gpu = job.on_device(*request.device);
  Choice choice = choose(request, problem, job);
  CallerPlan::Limits limits{.may_keep_private = !request.backend, .most_workspace_bytes = given.lent_bytes};
  if (!given.lent_bytes && can_forecast(request) && !given.input && !given.output)
    limits.most_workspace_bytes = workspace_bound(request, problem, world.size());
  Request resolved = resolved_request(request, problem, choice.strategy);
  return {std::move(resolved), std::make_unique<CallerPlan>(context, std::move(choice), limits)};
}

Forecast forecast(const Request& request, int ranks, int rank) {
  if (rank < 0 || rank >= ranks) throw InputError(fmt::format("there is no rank {} among {}", rank, ranks));
  const auto [described, problem] = describe_order(request);
  if (!can_forecast(described)) {
    throw InputError(
        described.any_strides
            ? R"(with strides "any", the blocks depend on the machine. Make a plan, or remove strides)"
            : "pdims is missing, and the automatic grid depends on the machine. Add it, such as [2, 4]");
  }
  check_bricks(described, problem, ranks);
  const Topology topology = block_topology(ranks, ranks);
  return {described,
          make_plan(problem, likely_strategy(described, problem, Backend::peer, topology), topology, rank),
          workspace_bound(described, problem, ranks)};
}

}  // namespace fftbench
