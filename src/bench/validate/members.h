// A field's *members* are its independent transforms: one for each index along the batch and the axes that
// are not transformed. Each is also judged on its own scale, so that a small one can't be all error and pass.
#pragma once

#include <optional>
#include <string>

#include "bench/validate/shared_array.h"
#include "geometry/problem.h"

namespace fftbench::validation {

// A sum of squares for each member of which a rank holds a part.
class MemberEnergies {
 public:
  // Collective.
  MemberEnergies(const Problem& problem, const Box& box, const Communicator& world);

  // Adds energy(i) for each of the `count` values from `at` on in their row, times `unit`.
  template <class Energy>
  void add_row(Coord at, Index count, long double unit, const Energy& energy) {
    for (const int dim : problem_.axes) at[dim] = 0;
    long double* const cells = parts_.block.at(at);
    if (!problem_.transforms(inner_dim)) {
      for (Index i = 0; i < count; i++) cells[i] += unit * energy(i);
      return;
    }
    decltype(energy(0)) sum = 0;
    for (Index i = 0; i < count; i++) sum += energy(i);
    *cells += unit * sum;
  }

  void add(const HostBlock& values);

  // Collective. Each member's whole sum, on one rank.
  SharedArray<long double> totals(const Communicator& world) const;

 private:
  const Problem& problem_;
  SharedArray<long double> parts_;
};

// What the error of each member is held to.
struct MemberLimits {
  const Problem* problem = nullptr;
  const SharedArray<long double>* input_energies = nullptr;  // Null where members are not judged.
  long double gain = 1;                                      // The most that a member's norm can grow.
  double tolerance = 0;
};

// There are none to judge in a single transform.
bool has_members(const Problem& problem);

Index member_bytes(const Problem& problem, const Box& input_box, const Box& output_box, int ranks);

// Collective. Names the member whose error is furthest above its limit, if any is.
std::string member_failure(const MemberEnergies& errors, const MemberLimits& limits,
                           const Communicator& world);

}  // namespace fftbench::validation
