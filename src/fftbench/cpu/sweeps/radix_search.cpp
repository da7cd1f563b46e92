#include "cpu/sweeps/radix_search.h"

#include <limits>
#include <map>
#include <numeric>

namespace fftbench {
namespace {

constexpr double transposition_cost = 8;  // What a stage saves if it transposes on the way.
constexpr double conflict_cost = 3;

struct Stages {
  double cost = std::numeric_limits<double>::infinity();
  std::vector<int> radices;
  bool transposes = false;
};

class RadixSearch {
 public:
  RadixSearch(const simd::SweepKernels& kernels, Route route) : kernels_(kernels), route_(route) {}

  Stages cheapest(Index length, bool is_first) {
    if (const auto found = known_.find(length); found != known_.end()) return found->second;
    Stages best;
    for (int radix = 2; radix <= simd::largest_unrolled_radix; radix++) {
      if (length % radix != 0 || kernels_.by_radix[radix].leave == nullptr) continue;
      const Index rest = length / radix;
      if (route_ == Route::there_and_back && rest == 1 &&
          (is_first || kernels_.by_radix[radix].divide == nullptr))
        continue;
      Stages choice = rest > 1 ? cheapest(rest, false) : Stages{0};
      const bool needs_copy =
          is_first && rest == 1 && (route_ != Route::in_scratch && route_ != Route::from_rows);
      if (needs_copy) choice = {cost(1, false, false), {1}};
      const bool transposes = can_transpose(radix, rest, is_first);
      const bool has_twiddles = (route_ == Route::there_and_back && rest > 1) ||
                                (transposes && route_ == Route::from_rows) ||
                                std::gcd<Index>(radix, rest) > 1;
      choice.cost +=
          cost(radix, has_twiddles, meets_array(rest, is_first)) - (transposes ? transposition_cost : 0);
      choice.transposes = choice.transposes || transposes;
      choice.radices.insert(choice.radices.begin(), radix);
      if (choice.cost < best.cost) best = choice;
    }
    return known_[length] = best;
  }

 private:
  bool can_transpose(int radix, Index rest, bool is_first) const {
    const simd::RadixKernels& own = kernels_.by_radix[radix];
    const int together = kernels_.piece_bytes * kernels_.lanes / (2 * kernels_.vector_bytes);
    // The rows' values would evict each other from the cache before their lines are used up.
    const bool crowds = radix * rest > 512 && rest % 32 == 0;
    if (route_ == Route::from_rows)
      return !crowds && is_first && own.gather != nullptr && rest % together == 0;
    if (route_ == Route::lines_to_array) return is_first && own.join[0] != nullptr;
    return route_ == Route::array_to_lines && !is_first && rest == 1 && own.part != nullptr;
  }

  bool meets_array(Index rest, bool is_first) const {
    if (route_ == Route::between_arrays) return is_first || rest == 1;
    return route_ == Route::lines_to_array ? rest == 1 : is_first && route_ != Route::in_scratch;
  }

  // Roughly, instructions for each tile.
  double cost(int radix, bool has_twiddles, bool meets_array) const {
    static constexpr std::array<double, simd::largest_unrolled_radix + 1> plain{
        0, 13, 12, 12.7, 11.3, 15.4, 13.3, 18.6, 14.7, 18.5, 18.8, 0, 17.5, 0, 0, 0, 21};
    const double unspilled = kernels_.registers > 16 ? std::max(0.3 * (radix - 6), 0.0) : 0;
    // Rows of an array tend to share their sets of the cache.
    const double conflicts = meets_array ? conflict_cost * std::max(radix - 8, 0) : 0;
    return plain[radix] + (has_twiddles ? 5.5 * (radix - 1) / radix : 0) - unspilled + conflicts;
  }

  const simd::SweepKernels& kernels_;
  Route route_;
  std::map<Index, Stages> known_;
};

}  // namespace

Radices search_radices(Index length, const simd::SweepKernels& kernels, Route route) {
  if (length == 1) return {{1}};
  const Stages best = RadixSearch(kernels, route).cheapest(length, true);
  const int with_twiddles = route == Route::there_and_back
                                ? static_cast<int>(best.radices.size())
                                : int{route == Route::from_rows && best.transposes};
  return {best.radices, with_twiddles, best.transposes};
}

}  // namespace fftbench
