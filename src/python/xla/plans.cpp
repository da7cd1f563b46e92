#include "plans.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "support/error.h"

namespace fftbench {
namespace {

void require_success(int status) {
  if (status != 0) throw Error(static_cast<ExitCode>(status), fftbench_last_error());
}

int rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

fftbench_block block_of(const nlohmann::json& lists) {
  fftbench_block block{};
  lists.at(0).get_to(block.start);
  lists.at(1).get_to(block.count);
  lists.at(2).get_to(block.stride);
  return block;
}

// A plan takes no box for its kernel, and another one than the program's would give wrong values in silence.
void require_kernel_block(fftbench_plan* plan, const fftbench_block& given, MPI_Comm comm) {
  fftbench_block wanted{};
  require_success(fftbench_kernel_block(plan, &wanted));
  int is_same =
      std::ranges::equal(wanted.start, given.start) && std::ranges::equal(wanted.count, given.count);
  MPI_Allreduce(MPI_IN_PLACE, &is_same, 1, MPI_INT, MPI_LAND, comm);
  if (is_same != 0) return;
  fftbench_plan_destroy(plan);
  throw InputError("the plan splits the kernel unlike the field. Shard the field's first axes instead");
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
  const std::string config = description.at("config").dump();
  const nlohmann::json& blocks = description.at("blocks");
  MPI_Comm comm = own_group(description.at("groups"));
  Entry entry{nullptr, description.at("owner")};
  if (blocks.empty()) {
    require_success(fftbench_plan_create(comm, config.c_str(), &entry.plan));
  } else {
    const nlohmann::json& own = blocks.at(rank_in(comm));
    const std::array ends{block_of(own.at(0)), block_of(own.at(1))};
    require_success(fftbench_plan_create_blocks(comm, config.c_str(), &ends[0], &ends[1], &entry.plan));
    if (own.size() > 2) require_kernel_block(entry.plan, block_of(own.at(2)), comm);
  }
  std::size_t bytes = 0;
  require_success(fftbench_workspace_bytes(entry.plan, &bytes));
  entry.workspace_bytes = bytes;
  MPI_Allreduce(MPI_IN_PLACE, &entry.workspace_bytes, 1, MPI_UINT64_T, MPI_MAX, comm);
  return entry;
}

std::string XlaPlans::run(const XlaCall& call) {
  auto found = plans_.find(call.plan);
  const bool is_new = found == plans_.end();
  if (is_new) found = plans_.emplace(call.plan, make(call.plan)).first;
  const Entry& entry = found->second;

  // XLA's buffer is sized for the plan's own split. A split that needs more keeps a workspace of its own.
  fftbench_call options = call.options;
  if (call.workspace_bytes < entry.workspace_bytes) options.workspace = nullptr;
  if (call.kernel != nullptr) {
    // This function takes no options of its own.
    if (options.cuda_stream != nullptr) require_success(fftbench_set_stream(entry.plan, options.cuda_stream));
    if (options.workspace != nullptr) require_success(fftbench_set_workspace(entry.plan, options.workspace));
    require_success(fftbench_set_kernel(entry.plan, call.kernel));
  }
  require_success(fftbench_execute(entry.plan, call.operation, call.source, call.target, &options));
  return is_new ? fftbench_plan_warnings(entry.plan) : "";
}

void XlaPlans::close(const std::optional<std::string>& owner) {
  std::erase_if(plans_, [&](const auto& named) {
    if (owner && named.second.owner != owner) return false;
    fftbench_plan_destroy(named.second.plan);
    return true;
  });
}

}  // namespace fftbench
