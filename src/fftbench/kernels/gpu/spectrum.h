// The last stage as one thread does it: out to the spectrum, in from it, or there and back in registers.
#pragma once

#include "kernels/gpu/bins.h"
#include "kernels/gpu/wave_numbers.h"

namespace fftbench::kernels::gpu {

template <class Real, const PassSpec& P>
FFTBENCH_DEVICE void store_spectrum(const PassArguments& arguments, const Tile& tile, int thread) {
  using Value = Complex<Real>;
  FFTBENCH_FIXED int rounds = rounds_of(P.tile, last_stage);
  FFTBENCH_NO_UNROLL
  for (int round = 0; round < rounds; round++) {
    const Item item = item_of(P.tile, last_stage, thread, round);
    const Line line = line_of<P>(tile, item);
    if (!line.exists) continue;
    Bins<Real, P> bins;
    bins.finish_forward(item);
    FFTBENCH_FIXED_IF(P.tile.halved != 0) {
      bins.for_each_pair(item, [&](int k, Value& low, Value& high, bool /*ends*/) {
        separate(pair_twiddle<Real, P>(arguments, k), low, high);
      });
    }
    bins.store(arguments, line, item);
  }
}

template <class Real, const PassSpec& P>
FFTBENCH_DEVICE void load_spectrum(const PassArguments& arguments, const Tile& tile, int thread) {
  using Value = Complex<Real>;
  FFTBENCH_FIXED int rounds = rounds_of(P.tile, last_stage);
  FFTBENCH_FIXED int together = P.tile.load_rounds;
  FFTBENCH_NO_UNROLL
  for (int round = 0; round < rounds; round += together) {
    Bins<Real, P> bins[FFTBENCH_SIZE(together, max_load_rounds)];
    FFTBENCH_UNROLL
    for (int r = 0; r < together; r++) {
      const Item item = item_of(P.tile, last_stage, thread, round + r);
      bins[r].load(arguments, line_of<P>(tile, item), item);
    }
    FFTBENCH_UNROLL
    for (int r = 0; r < together; r++) {
      const Item item = item_of(P.tile, last_stage, thread, round + r);
      if (!line_of<P>(tile, item).exists) continue;
      FFTBENCH_FIXED_IF(P.tile.halved != 0) {
        bins[r].for_each_pair(item, [&](int k, Value& low, Value& high, bool ends) {
          FFTBENCH_FIXED_IF(P.tile.differentiates != 0) {
            low = differentiated(low, arguments.slopes, k);
            high = differentiated(high, arguments.slopes, P.tile.length - k);
          }
          combine(pair_twiddle<Real, P>(arguments, k), low, high, ends);
        });
      }
      FFTBENCH_FIXED_IF(P.tile.halved == 0 && P.tile.differentiates != 0) {
        FFTBENCH_UNROLL
        for (int q = 0; q < bins[r].radix(); q++)
          bins[r].own[q] =
              differentiated(bins[r].own[q], arguments.slopes, item.index + q * bins[r].spacing());
      }
      FFTBENCH_FIXED_IF(P.tile.odd_real != 0) fold_odd_line(bins[r], item);
      bins[r].begin_inverse(item);
    }
  }
}

// Multiplies the bins of one line by the stored factor, or by that of the Poisson solve.
template <class Real, const PassSpec& P>
class Filter {
 public:
  FFTBENCH_DEVICE Filter(const PassArguments& arguments, const Line& line)
      : arguments_(arguments), factor_(arguments, line, 0) {
    FFTBENCH_FIXED_IF(P.tile.action == poisson_action) {
      FFTBENCH_UNROLL
      for (int d = 0; d < 3; d++) {
        if (arguments.squares[d] != nullptr)
          across_ += read_table<Real>(arguments.squares[d], static_cast<int>(line.at[d]));
      }
    }
  }

  FFTBENCH_DEVICE Complex<Real> operator()(int k, const Complex<Real>& value) const {
    FFTBENCH_FIXED_IF(P.sides[factor_side].complex == 0) {
      const Real factor = real_factor(k);
      const Complex<Real> solved{value.re * factor, value.im * factor};
      FFTBENCH_FIXED_IF(P.tile.differentiates != 0) return differentiated(solved, arguments_.slopes, k);
      return solved;
    }
    else {
      FFTBENCH_FIXED_IF(P.sides[factor_side].streaming != 0) return times(value, factor_.load(k));
      // A factor that many lines share is worth keeping in L1.
      if (P.tile.odd_real != 0 && 2 * k > P.tile.length) return value;
      return times(value, read_table<Complex<Real>>(factor_.address(k), 0));
    }
  }

 private:
  // A stored one is even.
  FFTBENCH_DEVICE Real real_factor(int k) const {
    FFTBENCH_FIXED_IF(P.tile.action == poisson_action) {
      return inverse_laplacian(across_ + read_table<Real>(arguments_.squares[3], k));
    }
    else {
      return read_table<Real>(factor_.address(2 * k > P.tile.length ? P.tile.length - k : k), 0);
    }
  }

  static FFTBENCH_DEVICE Complex<Real> times(const Complex<Real>& value, Complex<Real> factor) {
    FFTBENCH_FIXED_IF(P.tile.conjugates != 0) factor.im = -factor.im;
    return multiply(value, factor);
  }

  const PassArguments& arguments_;
  Cursor<Real, P, factor_side> factor_;
  Real across_ = 0;
};

template <class Real, const PassSpec& P>
FFTBENCH_DEVICE void filter_spectrum(const PassArguments& arguments, const Tile& tile, int thread) {
  using Value = Complex<Real>;
  FFTBENCH_FIXED int rounds = rounds_of(P.tile, last_stage);
  FFTBENCH_NO_UNROLL
  for (int round = 0; round < rounds; round++) {
    const Item item = item_of(P.tile, last_stage, thread, round);
    const Line line = line_of<P>(tile, item);
    if (!line.exists) continue;
    const Filter<Real, P> filter(arguments, line);
    Bins<Real, P> bins;
    bins.finish_forward(item);
    FFTBENCH_FIXED_IF(P.tile.halved != 0) {
      bins.for_each_pair(item, [&](int k, Value& low, Value& high, bool ends) {
        const Value twiddle = pair_twiddle<Real, P>(arguments, k);
        separate(twiddle, low, high);
        low = filter(k, low);
        high = filter(P.tile.length - k, high);
        combine(twiddle, low, high, ends);
      });
    }
    else {
      FFTBENCH_UNROLL
      for (int q = 0; q < bins.radix(); q++)
        bins.own[q] = filter(item.index + q * bins.spacing(), bins.own[q]);
    }
    FFTBENCH_FIXED_IF(P.tile.odd_real != 0) fold_odd_line(bins, item);
    bins.begin_inverse(item);
  }
}

}  // namespace fftbench::kernels::gpu
