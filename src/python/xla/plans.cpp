#include "plans.h"

#include <nlohmann/json.hpp>

#include "config/keys.h"
#include "engine/order.h"
#include "support/error.h"

namespace fftbench {
namespace {

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

std::optional<GivenBlock> block_at(const nlohmann::json& blocks, std::size_t index) {
  if (index >= blocks.size()) return std::nullopt;
  const auto [start, count, strides] = blocks.at(index).get<std::array<Coord, 3>>();
  Box box;
  for (int d = 0; d < dims; d++) box = with_range(box, d, start[d], start[d] + count[d]);
  return GivenBlock{box, true, strides};
}

}  // namespace

MPI_Comm XlaPlans::own_group(const std::vector<std::vector<int>>& groups) {
  if (groups.empty()) return MPI_COMM_SELF;
  const int rank = rank_in(world_);
  const auto own =
      std::ranges::find_if(groups, [&](const auto& ranks) { return std::ranges::count(ranks, rank); });
  if (own == groups.end()) throw InputError("this process holds no device of the mesh");
  const auto [entry, is_new] = groups_.try_emplace(*own, MPI_COMM_NULL);
  if (is_new) {
    // Unlike a split, this needs only the members, so a mesh may leave processes out.
    MPI_Group all = MPI_GROUP_NULL;
    MPI_Group members = MPI_GROUP_NULL;
    MPI_Comm_group(world_, &all);
    MPI_Group_incl(all, static_cast<int>(own->size()), own->data(), &members);
    MPI_Comm_create_group(world_, members, 0, &entry->second);
    MPI_Group_free(&members);
    MPI_Group_free(&all);
  }
  return entry->second;
}

XlaPlans::Entry XlaPlans::make(const std::string& text) {
  const nlohmann::json description = nlohmann::json::parse(text);
  const nlohmann::json& all = description.at("blocks");
  MPI_Comm comm = own_group(description.at("groups"));
  const nlohmann::json& blocks = all.empty() ? all : all.at(rank_in(comm));
  const auto order = [&] {
    return Order{read_request(description.at("config").dump()), block_at(blocks, 0), block_at(blocks, 1),
                 description.at("workspace").get<Index>()};
  };
  std::unique_ptr<CallerPlan> plan = order_plan(comm, order).plan;

  // A plan takes no box for its kernel, and another one than the program's would give wrong values.
  const std::optional<GivenBlock> kernel = block_at(blocks, 2);
  if (plan->world().any(kernel && kernel->box != plan->choice().plan.kernel.value().box))
    throw InputError("the plan splits the kernel unlike the program. Shard the field's first axis instead");
  return {std::move(plan), description.at("owner")};
}

std::vector<std::string> XlaPlans::run(const XlaCall& call) {
  auto found = plans_.find(call.plan);
  const bool is_new = found == plans_.end();
  if (is_new) found = plans_.emplace(call.plan, make(call.plan)).first;
  CallerPlan& plan = *found->second.plan;
  if (call.kernel != nullptr) {
    CallOptions options = call.options;
    options.adjoint = false;
    plan.run(Operation::set_kernel, {call.kernel}, {}, options);
  }
  plan.run(call.operation, {call.source}, {call.target}, call.options);
  return is_new ? plan.choice().warnings : std::vector<std::string>{};
}

void XlaPlans::close(const std::optional<std::string>& owner) {
  std::erase_if(plans_, [&](const auto& named) { return !owner || named.second.owner == owner; });
}

}  // namespace fftbench
