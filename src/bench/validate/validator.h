// Judges a workload's result. It shares no transform code with what it judges.
#pragma once

#include <complex>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "geometry/host_block.h"
#include "geometry/problem.h"
#include "support/immovable.h"

namespace fftbench {

class Communicator;

enum class ValidationMethod { gather, distributed };

struct Sample {
  Coord index{};
  int rank = 0;
  std::complex<double> found;
  std::complex<double> expected;
};

// The same on every rank. The figures may be NaN or infinite.
struct Check {
  bool passed = false;
  std::string reason;  // Unless passed.
  double rel_l2 = 0;
  std::optional<double> max_abs;  // Where the method sees single bins.
  std::optional<double> max_rel;
  std::optional<Sample> worst;
  std::vector<Sample> corner;  // The first few values, for --preview.
};

struct ValidationSetup {
  Problem problem;
  ValidationMethod method = ValidationMethod::gather;
  Source input;
  Source kernel;  // If it has one, over problem.kernel_shape.
  Box input_box;  // This rank's. The ranks' boxes tile the input and the output in any way.
  Box output_box;
  std::uint64_t seed = 0;
  int threads = 1;       // The cores that this rank may use for the reference.
  bool preview = false;  // Without it, the distributed method leaves Check::corner empty.

  // The validator sets these for the parts that it judges. A Poisson solve stands for a component of a
  // gradient, and, with a cutoff, for the round trip that drops those bins.
  std::optional<int> derivative_dim;
  long double uncut_peak = 0;  // Of a spectrum with a cutoff, had it none.
};

// Every call is collective, and may be repeated. A checked block need not have the setup's box, so long as
// the ranks' blocks tile the array.
class Validator : Immovable {
 public:
  virtual ~Validator() = default;

  virtual Check check_output(const HostBlock& output) = 0;
  virtual Check check_roundtrip(const HostBlock& input) = 0;
  virtual Check check_halo(const HostBlock& padded) = 0;

  virtual double tolerance() const = 0;                   // For rel_l2 of the output; 0 for an exact check.
  virtual std::vector<std::string> warnings() const = 0;  // Complete once the output has been checked.
};

// Collective. It computes the reference, which takes long.
std::unique_ptr<Validator> make_validator(const ValidationSetup& setup, const Communicator& world);

// The host memory that a validator needs at its peak on that rank.
Index validation_bytes(const ValidationSetup& setup, int rank, int ranks);

}  // namespace fftbench
