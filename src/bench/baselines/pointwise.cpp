#include "bench/baselines/pointwise.h"

#include <algorithm>

#include "bench/measure/parallel.h"

namespace fftbench {
namespace {

// The dimensions from the largest stride to the contiguous one.
std::array<int, dims> memory_order(const Slab& slab) {
  std::array<int, dims> order{0, 1, 2, 3};
  const auto key = [&](int dim) { return std::pair(slab.box.extent(dim) == 1, slab.strides[dim]); };
  std::sort(order.begin(), order.end(), [&](int a, int b) { return key(a) > key(b); });
  return order;
}

// Calls visit(first index) for each line along the last dimension of `order`.
template <class Visit>
void for_each_line(const Slab& slab, const std::array<int, dims>& order, int threads, const Visit& visit) {
  if (slab.box.empty()) return;
  const Index lines = slab.box.count() / slab.box.extent(order.back());
  in_parallel(threads, lines, slab.box.count() * 8, [&](Index first, Index end) {
    for (Index line = first; line < end; line++) {
      Coord at = slab.box.lo;
      Index rest = line;
      for (int i = dims - 2; i >= 0; i--) {
        at[order[i]] += rest % slab.box.extent(order[i]);
        rest /= slab.box.extent(order[i]);
      }
      visit(at);
    }
  });
}

template <class Real, Index FactorStep>
void multiply_line(Real* __restrict values, const Real* __restrict factor, Index count) {
  for (Index i = 0; i < count; i++) {
    const Real re = values[2 * i];
    const Real im = values[2 * i + 1];
    values[2 * i] = re * factor[FactorStep * i] - im * factor[FactorStep * i + 1];
    values[2 * i + 1] = re * factor[FactorStep * i + 1] + im * factor[FactorStep * i];
  }
}

}  // namespace

template <class Real>
void Pointwise<Real>::scale(Real* values, Index count, double factor) {
  const auto rounded = static_cast<Real>(factor);
  for (Index i = 0; i < count; i++) values[i] *= rounded;
}

template <class Real>
void Pointwise<Real>::multiply(Real* spectrum, const Slab& slab, const Real* factor,
                               const Coord& factor_strides, int threads) {
  const auto order = memory_order(slab);
  const bool broadcast = factor_strides[order.back()] == 0;
  for_each_line(slab, order, threads, [&](const Coord& at) {
    (broadcast ? multiply_line<Real, 0>
               : multiply_line<Real, 2>)(spectrum + 2 * offset_of(slab.box, slab.strides, at),
                                         factor + 2 * offset_of(slab.box, factor_strides, at),
                                         slab.box.extent(order.back()));
  });
}

template <class Real>
void Pointwise<Real>::multiply_by_reals(Real* spectrum, const Slab& slab, const Real* factor,
                                        const Coord& factor_strides, int threads) {
  const auto order = memory_order(slab);
  const Index count = slab.box.extent(order.back());
  const Index step = factor_strides[order.back()];
  for_each_line(slab, order, threads, [&](const Coord& at) {
    Real* __restrict values = spectrum + 2 * offset_of(slab.box, slab.strides, at);
    const Real* __restrict factors = factor + offset_of(slab.box, factor_strides, at);
    for (Index i = 0; i < count; i++) {
      values[2 * i] *= factors[i * step];
      values[2 * i + 1] *= factors[i * step];
    }
  });
}

template <class Real>
void Pointwise<Real>::solve_poisson(Real* spectrum, const Slab& slab, const Problem& problem, int threads) {
  const auto order = memory_order(slab);
  const int along = order.back();
  std::vector<Real> squares(slab.box.extent(along));
  for (Index i = 0; i < std::ssize(squares); i++) {
    squares[i] = problem.waves(along).squared(slab.box.lo[along] + i);
  }
  const auto numerator = static_cast<Real>(-1.0 / static_cast<double>(transform_size(problem)));
  for_each_line(slab, order, threads, [&](const Coord& at) {
    Real across = 0;
    for (int i = 0; i < dims - 1; i++) across += problem.waves(order[i]).squared(at[order[i]]);
    Real* values = spectrum + 2 * offset_of(slab.box, slab.strides, at);
    Index i = 0;
    for (; i < std::ssize(squares) && across + squares[i] == 0; i++) values[2 * i] = values[2 * i + 1] = 0;
    for (; i < std::ssize(squares); i++) {
      const Real factor = numerator / (across + squares[i]);
      values[2 * i] *= factor;
      values[2 * i + 1] *= factor;
    }
  });
}

template struct Pointwise<float>;
template struct Pointwise<double>;

}  // namespace fftbench
