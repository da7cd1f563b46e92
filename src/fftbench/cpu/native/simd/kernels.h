// The SIMD kernels of the native engine, as a table of functions for one instruction set and precision.
//
// A vector holds the same element of `lanes` lines. In scratch memory a complex element is a vector of real
// parts followed by one of imaginary parts, and tables of slots give each element's byte offset within its
// line. The files that fill these tables use no inline function of a library: the linker might pick their
// copy of it, with instructions that the CPU lacks.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fftbench::simd {

using Size = std::int64_t;
using Slot = std::int32_t;

constexpr int most_lanes = 16;
constexpr int largest_unrolled_radix = 16;
constexpr int largest_radix = 79;

struct Slotted {
  std::byte* line = nullptr;
  const Slot* slots = nullptr;
};

// Butterfly m reads `radix` elements, `stride` bytes apart, from byte offsets[m] on.
struct Stage {
  int radix = 1;
  Size stride = 0;
  Size count = 0;
  const Slot* offsets = nullptr;
  const void* twiddles = nullptr;  // radix - 1 complex scalars for each butterfly, or null in the last stage.
  const void* roots = nullptr;     // The radix's own roots of unity, if it isn't unrolled.
};

// Memory to bring into the cache while computing, a few lines for each butterfly.
struct Prefetch {
  const std::byte* row = nullptr;
  Size pitch = 0;
  Size row_bytes = 0;
  Size rows = 0;
  Size done_in_row = 0;
};

// Rows of a field, of `scalars` values each.
struct Rows {
  std::byte* first = nullptr;
  Size pitch = 0;
  Size count = 0;
  Size scalars = 0;
};

// Lines side by side: row i of a field goes to slots[i] of each, one value to a lane.
struct Panel {
  std::byte* first = nullptr;
  Size line_bytes = 0;
  const Slot* slots = nullptr;
};

// The complex rows that a first stage reads or a last stage writes: `radix` of them for each butterfly.
struct StageRows {
  std::byte* const* rows = nullptr;
  std::byte* const* ahead = nullptr;  // As many, to prefetch meanwhile.
  Size scalars = 0;
  const void* factors =
      nullptr;  // If a first stage has these, a complex scalar for each row, in place of the scale.
};

// Where a convolution turns back: the last stage of one transform, a factor, and the first stage of another.
struct Turn {
  Stage last;
  Panel from;
  Stage first;
  Panel to;
  StageRows factors;              // Without rows, the factor is that of divide_by_wave_numbers,
  const void* across = nullptr;   // with a scalar here for each line,
  const void* squares = nullptr;  // and here for each bin.
  const void* slopes = nullptr;   // If there are any, it is also times this complex scalar for each bin.
  bool conjugates = false;        // The factors in rows.
  bool has_real_factors = false;
};

// Four vectors of a line, each as a weighted sum of four others.
constexpr int mixed_scalars = 4;
template <class Real>
struct Mixture {
  Slot from[mixed_scalars];
  Slot to[mixed_scalars];
  Real factors[mixed_scalars][mixed_scalars];
};

// The real and the imaginary parts of elements, which needn't lie together.
struct Parts {
  Slotted part[2];
};

// One row for each lane. Lanes without a row of their own repeat the first.
struct LaneRows {
  std::byte* rows[most_lanes] = {};
  int count = 0;
  Size scalars = 0;
};

// One row of a panel for each lane, likewise, of `bins` elements.
struct PanelRows {
  Panel panel;
  int count = 0;
  Size bins = 0;
};

// Twiddles along a long line, each as the product of two factors.
struct Twist {
  const std::byte* by_lane = nullptr;  // Complex vectors.
  const void* common = nullptr;        // Complex scalars.
};

struct Kernels {
  int lanes = 0;
  int vector_bytes = 0;
  int registers = 0;

  void (*stage)(const Stage& stage, const std::byte* from, std::byte* to, Prefetch& ahead) = nullptr;

  // An unrolled first or last stage of all a panel's lines, straight from or to a field.
  void (*enter)(const Stage& stage, const StageRows& rows, const Panel& panel, double scale) = nullptr;
  void (*leave)(const Stage& stage, const Panel& panel, const StageRows& rows) = nullptr;

  void (*turn)(const Turn& turn) = nullptr;

  // Between rows and a panel. A real row has one vector for each line.
  void (*gather)(const Rows& rows, const Panel& panel, bool complex, double scale) = nullptr;
  void (*scatter)(const Panel& panel, const Rows& rows, bool complex) = nullptr;

  // Transposes. Scalar c goes to the vector at slots[c] or, if complex, to either part at slots[c / 2].
  void (*to_lanes)(const LaneRows& rows, Slotted line, bool complex, double scale) = nullptr;
  void (*from_lanes)(Slotted line, const LaneRows& rows, bool complex) = nullptr;

  // Transposes between a line and rows of a panel.
  void (*to_panel)(const Parts& line, const PanelRows& rows, Prefetch& ahead) = nullptr;
  void (*from_panel)(const PanelRows& rows, const Parts& line, Prefetch& ahead) = nullptr;

  // Between the transform of a + ib, where a and b are real, and the half spectra of 2a and 2b (split) or of
  // a and b (merge): as dense lines, or transposed as rows of a panel. b may be null, or have no rows.
  void (*split)(Slotted both, Size length, std::byte* a, std::byte* b) = nullptr;
  void (*merge)(const std::byte* a, const std::byte* b, Size length, Slotted both) = nullptr;
  void (*split_to_panel)(Slotted both, Size length, const PanelRows& a, const PanelRows& b) = nullptr;
  void (*merge_from_panel)(const PanelRows& a, const PanelRows& b, Size length, Slotted both) = nullptr;

  // From the transform of a real line's pairs of values, `length` of them, to the line's length + 1
  // bins (separate), or from those bins to twice that transform (combine). They may work in place.
  void (*separate)(Slotted pairs, Slotted bins, Size length, const void* twiddles, Prefetch& ahead) = nullptr;
  void (*combine)(Slotted bins, Slotted pairs, Size length, const void* twiddles, Prefetch& ahead) = nullptr;

  // Zeroes one vector at each slot.
  void (*clear)(Slotted line, Size count) = nullptr;

  // to[i] = from[i] * factor[i], for a dense line of factors or for complex scalars `stride` bytes apart.
  void (*multiply)(Slotted from, Slotted to, Size count, const std::byte* factors, bool conjugates) = nullptr;
  void (*multiply_all)(Slotted from, Slotted to, Size count, const std::byte* factors, Size stride,
                       bool conjugates) = nullptr;

  // to[i] = -from[i] / (squares[i] + across[lane]), or 0 where that is 0. Imaginary parts have the `across`
  // from most_lanes on.
  void (*divide_by_wave_numbers)(Slotted from, Slotted to, Size count, const void* squares,
                                 const double* across) = nullptr;

  // Carries out that many Mixtures.
  void (*mix)(std::byte* line, const void* mixtures, Size count, Prefetch& ahead) = nullptr;

  // As to_panel, with bin k times entry k of both factors.
  void (*twist_to_panel)(Slotted line, const Twist& twist, const PanelRows& rows, Prefetch& ahead) = nullptr;

  // On contiguous complex values. The first mixes bins k and length - k as `separate` and `combine` do, for k
  // from 1 on, with one vector of twiddles and a scalar for each vector of bins. Both may work in place.
  void (*mix_row)(const std::byte* from, std::byte* to, Size length, const Twist& twist,
                  double scale) = nullptr;
  void (*multiply_row)(const std::byte* from, const std::byte* factors, std::byte* to, Size count) = nullptr;

  // A copy that bypasses the caches. Other cores may not see it before `drain`.
  void (*stream)(std::byte* to, const std::byte* from, Size bytes) = nullptr;
  void (*drain)() = nullptr;
};

const Kernels& portable_kernels(bool float64);
const Kernels& neon_kernels(bool float64);
const Kernels& avx2_kernels(bool float64);
const Kernels& avx512_kernels(bool float64);

}  // namespace fftbench::simd
