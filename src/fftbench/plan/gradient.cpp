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

}  // namespace

Chain branched_for_gradient(const Chain& solve) {
  constexpr int nothing = input_buffer;  // Which is never overwritten anyway.
  std::size_t branches = 0;
  for (const Trip& trip : solve) branches += trip.action != Action::forward ? trip.leg.passes.size() : 0;
  Chain chain;
  int trunk = input_buffer;
  for (std::size_t i = 0; branches > 0; i++) {
    for (std::size_t pass = 0; solve[i].action != Action::forward && pass < solve[i].leg.passes.size();
         pass++) {
      const int kept = --branches > 0 ? trunk : nothing;
      int buffer = trunk;
      for (std::size_t k = i; k < solve.size(); k++) {
        Trip trip = solve[k];
        if (k == i) trip.leg.passes[pass].differentiates = true;
        const int component = solve[i].leg.passes[pass].dim - 1;
        buffer = append(chain, trip, buffer, kept,
                        k + 1 == solve.size() ? std::optional(component) : std::nullopt);
      }
    }
    if (branches > 0) trunk = append(chain, solve[i], trunk, nothing);
  }
  return chain;
}

Chain summed_for_adjoint(const Chain& solve) {
  Chain adding = solve;
  append_copy(adding);
  adding.back().adds = true;
  Chain chain;
  for (std::size_t i = 0; i < solve.size(); i++) {
    for (std::size_t pass = 0; solve[i].action != Action::forward && pass < solve[i].leg.passes.size();
         pass++) {
      Chain term = chain.empty() ? solve : adding;
      term[i].leg.passes[pass].differentiates = true;
      term[i].scale *= -1;
      term.front().from.component = term[i].leg.passes[pass].dim - 1;
      int buffer = input_buffer;
      for (const Trip& trip : term)
        buffer = append(chain, trip, buffer, input_buffer,
                        &trip == &term.back() ? std::optional(0) : std::nullopt);
    }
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
