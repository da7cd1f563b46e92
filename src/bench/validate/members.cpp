#include "bench/validate/members.h"

#include <fmt/format.h>

#include <limits>

#include "mpi/communicator.h"

namespace fftbench::validation {
namespace {

// The tolerance is for a mean over the field. One member, or one projection of it, strays further by chance.
constexpr double allowance = 8;

Box members_in(Box box, const Problem& problem) {
  for (const int dim : problem.axes) box = cross_section(box, dim);
  return box;
}

Box all_members(const Problem& problem) { return members_in(whole(problem.shape), problem); }

// As NumPy would index it, among a batch and three axes.
std::string index_text(const Coord& member, const Problem& problem) {
  std::vector<std::string> entries;
  for (int dim = problem.shape[batch_dim] > 1 ? batch_dim : 1; dim < dims; dim++)
    entries.push_back(problem.transforms(dim) ? ":" : std::to_string(member[dim]));
  return fmt::format("[{}]", fmt::join(entries, ", "));
}

}  // namespace

MemberEnergies::MemberEnergies(const Problem& problem, const Box& box, const Communicator& world)
    : problem_(problem), parts_(make_zeros<long double>(all_boxes(members_in(box, problem), world), world)) {}

void MemberEnergies::add(const HostBlock& values) {
  visit_typed(values, [&]<class Value>(const Block<Value>& block) {
    for_each_row(block.box, [&](const Coord& at) {
      const Value* row = block.at(at);
      add_row(at, block.box.extent(inner_dim), 1,
              [&](Index i) { return squared(as_complex<Wider<RealOf<Value>>>(row[i])); });
    });
  });
}

SharedArray<long double> MemberEnergies::totals(const Communicator& world) const {
  auto sums = make_zeros<long double>(shares_of(all_members(problem_), {0, 1, 2, 3}, world.size()), world);
  deliver<Merge::add>(parts_, sums, world);
  return sums;
}

bool has_members(const Problem& problem) {
  return problem.has_transform() && all_members(problem).count() > 1;
}

Index member_bytes(const Problem& problem, const Box& input_box, const Box& output_box, int ranks) {
  if (!has_members(problem)) return 0;
  const Index parts =
      std::max(members_in(input_box, problem).count(), members_in(output_box, problem).count());
  const Index totals = share_of(all_members(problem), {0, 1, 2, 3}, ranks, 0).count();
  return (parts + 2 * totals) * Index{sizeof(long double)};
}

std::string member_failure(const MemberEnergies& errors, const MemberLimits& limits,
                           const Communicator& world) {
  const Problem& problem = *limits.problem;
  const SharedArray<long double> totals = errors.totals(world);
  const long double smallest = problem.precision == Scalar::float32 ? std::numeric_limits<float>::min()
                                                                    : std::numeric_limits<double>::min();
  const long double underflow = smallest * transform_size(problem) * std::max(limits.gain, 1.0L);
  const double limit = allowance * limits.tolerance;
  double worst = 0;
  Coord worst_member{};
  for_each_index(totals.block.box, [&](const Coord& member) {
    const long double scale =
        limits.gain * std::sqrt(*limits.input_energies->block.at(member)) + underflow / limit;
    const auto error = static_cast<double>(std::sqrt(*totals.block.at(member)) / scale);
    if (error <= worst) return;
    worst = error;
    worst_member = member;
  });
  const double overall = world.max(worst);
  if (overall <= limit) return {};
  std::string reason =
      fmt::format("the transform at {} is off by {:.2g} times its own size, above the limit {:.2g}",
                  index_text(worst_member, problem), worst, limit);
  world.broadcast(reason, world.first_rank(!(worst < overall)));
  return reason;
}

}  // namespace fftbench::validation
