// The right result in higher precision. For each axis in turn, every rank gathers a slab of whole lines and
// transforms them serially. Every call is collective.
#pragma once

#include "bench/validate/axis_transform.h"
#include "bench/validate/free_space.h"
#include "bench/validate/shared_array.h"
#include "bench/validate/tolerance.h"
#include "bench/validate/validator.h"

namespace fftbench::validation {

// The longest transformed dimension. The distributed method projects along it.
int lead_dim(const Problem& problem);

// The transformed dimensions but one, innermost first.
std::vector<int> other_axes(const Problem& problem, int dim);

// The dimensions to split for a pass along `dim`. Those that later passes need whole come last.
std::vector<int> splittable_dims(int dim, const std::vector<int>& later);

// The length of the reference's transform along each dimension: padded, if nothing is to wrap around.
Coord transform_lengths(const Problem& problem);

AxisTransform axis_along(const Problem& problem, int dim, Sign sign);

// Whether the spectrum of a workload that filters is halved along lead_dim, and its bins along that.
bool halves_lead(const Problem& problem);
Index lead_bins(const Problem& problem);

// How many bins of the whole spectrum this one stands for.
int multiplicity(bool is_halved, Index length, Index bin);

// What an fft's sums are multiplied by.
long double norm_factor(const Problem& problem);

template <class Real>
class Reference {
 public:
  using Wide = Wider<Real>;
  using Complex = std::complex<Wide>;
  using Array = SharedArray<Complex>;

  // `final_boxes`, if any, are where the result is wanted; passes use them where that saves a move.
  Reference(const ValidationSetup& setup, const Communicator& world, Boxes final_boxes = {});

  // The result of the fft workload.
  Array spectrum() const;

  // The result of a workload that filters, as an unnormalised inverse transform needs it, in bins [lo, hi)
  // along lead_dim. That dimension may be halved.
  Array filtered_spectrum(Index lo, Index hi, FilterTally& tally) const;

  // Transforms along each of `axes`, and keeps as much of each as the output has.
  Array to_output(Array array, const std::vector<int>& axes, Sign sign) const;

  // The last pass of such a workload, if that is real.
  SharedArray<Wide> to_real_output(Array array) const;

 private:
  Array first_pass(const Source& source, const Box& part, int dim, const std::vector<int>& later, Index lo,
                   Index hi, Wide scale) const;
  Array passes(Array array, std::vector<int> axes, Sign sign, const Coord& kept) const;
  Array with_whole_lines(Array array, int dim, const std::vector<int>& later) const;
  Boxes line_boxes(const Box& domain, int dim, const std::vector<int>& later) const;

  const ValidationSetup& setup_;
  const Problem& problem_;
  const Communicator& world_;
  Boxes final_boxes_;
  Coord lengths_;
  std::optional<FreeSpaceFactor<Wide>> free_space_;
};

}  // namespace fftbench::validation
