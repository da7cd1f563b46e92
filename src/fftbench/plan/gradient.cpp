#include "plan/gradient.h"

#include "plan/slots.h"

namespace fftbench {
namespace {

// Appends a trip whose source is in that buffer, and returns its target's. It leaves the buffer `kept` alone.
int append(Chain& chain, Trip trip, int source, int kept, std::optional<int> component = {}) {
  trip.from.buffer = source;
  trip.keeps_source = source == kept;
  if (component) {
    trip.to.buffer = output_buffer;
    trip.to.component = *component;
  } else if (source != input_buffer && source != kept && trip.from.element == trip.to.element &&
             can_work_in_place(trip)) {
    trip.to.buffer = source;
  } else {
    constexpr std::array<int, 3> roles{work_buffer, branch_buffer, spare_buffer};
    trip.to.buffer = *std::ranges::find_if(roles, [&](int role) { return role != source && role != kept; });
  }
  return chain.emplace_back(std::move(trip)).to.buffer;
}

// A pass of the way back, which one component differentiates in.
struct Branch {
  std::size_t trip = 0;
  std::size_t pass = 0;
  int dim = 0;
};

std::vector<Branch> branches_of(const Chain& solve) {
  std::vector<Branch> branches;
  for (std::size_t i = 0; i < solve.size(); i++) {
    for (std::size_t pass = 0; solve[i].action != Action::forward && pass < solve[i].leg.passes.size();
         pass++)
      branches.push_back({i, pass, solve[i].leg.passes[pass].dim});
  }
  return branches;
}

Chain differentiated(Chain solve, const Branch& branch) {
  const std::vector<Branch> all = branches_of(solve);
  solve[branch.trip].leg.passes[branch.pass].differentiates = true;
  if (std::optional<Array>& factor = solve[all.front().trip].factor) {
    factor->component = static_cast<int>(
        std::ranges::count_if(all, [&](const Branch& other) { return other.dim < branch.dim; }));
  }
  return solve;
}

}  // namespace

Chain branched_for_gradient(const Chain& solve) {
  constexpr int nothing = input_buffer;  // Which is never overwritten anyway.
  const std::vector<Branch> branches = branches_of(solve);
  const std::size_t middle = branches.front().trip;
  Chain chain;
  int trunk = input_buffer;
  std::size_t shared = 0;
  for (const Branch& branch : branches) {
    for (; shared < (solve[middle].factor ? middle : branch.trip); shared++)
      trunk = append(chain, solve[shared], trunk, nothing);
    const Chain own = differentiated(solve, branch);
    const int kept = &branch != &branches.back() ? trunk : nothing;
    int buffer = trunk;
    for (std::size_t k = shared; k < own.size(); k++)
      buffer = append(chain, own[k], buffer, kept,
                      k + 1 == own.size() ? std::optional(branch.dim - 1) : std::nullopt);
  }
  return chain;
}

Chain summed_for_adjoint(const Chain& solve) {
  Chain adding = solve;
  append_copy(adding);
  adding.back().adds = true;
  Chain chain;
  for (const Branch& branch : branches_of(solve)) {
    Chain term = differentiated(chain.empty() ? solve : adding, branch);
    term[branch.trip].scale *= -1;
    term.front().from.component = branch.dim - 1;
    int buffer = input_buffer;
    for (const Trip& trip : term)
      buffer =
          append(chain, trip, buffer, input_buffer, &trip == &term.back() ? std::optional(0) : std::nullopt);
  }
  return chain;
}

bool has_component(const Chain& gradient, int component) {
  return std::ranges::any_of(gradient, [&](const Trip& trip) {
    return std::ranges::any_of(
        trip.leg.passes, [&](const Pass& pass) { return pass.differentiates && pass.dim == component + 1; });
  });
}

}  // namespace fftbench
