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

// Exchanging `re` and `im` turns a forward transform into an inverse one.
struct Line {
  std::byte* re = nullptr;
  std::byte* im = nullptr;
};

struct Slotted {
  Line line;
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

// Lines side by side: row i of a field goes to slots[i] of each, 2 * lanes scalars to a line.
struct Panel {
  std::byte* first = nullptr;
  Size line_bytes = 0;
  const Slot* slots = nullptr;
};

// One row for each lane. Scalar c lies in vector c / lanes of its row, and these are `step` bytes apart.
struct LaneRows {
  std::byte* const* rows = nullptr;
  int count = 0;
  Size step = 0;
  Size scalars = 0;
};

struct Kernels {
  int lanes = 0;
  int vector_bytes = 0;
  int registers = 0;

  void (*stage)(const Stage& stage, Line from, Line to, Prefetch& ahead) = nullptr;

  // Between rows and a panel. Real rows fill first the real parts of a line, then its imaginary parts.
  void (*gather)(const Rows& rows, const Panel& panel, bool complex, double scale) = nullptr;
  void (*scatter)(const Panel& panel, const Rows& rows, bool complex) = nullptr;

  // Transposes. Scalar c goes to line.re + slots[c] or, if complex, to either part at slots[c / 2].
  void (*to_lanes)(const LaneRows& rows, Slotted line, bool complex, double scale) = nullptr;
  void (*from_lanes)(Slotted line, const LaneRows& rows, bool complex) = nullptr;

  // Between the transform of a + ib, where a and b are real, and the dense half spectra of 2a and 2b (split)
  // or of a and b (merge).
  void (*split)(Slotted both, Size length, Line a, Line b) = nullptr;
  void (*merge)(Line a, Line b, Size length, Slotted both) = nullptr;

  // to[i] = from[i] * factor[i], for a dense line of factors or for complex scalars `stride` bytes apart.
  void (*multiply)(Slotted from, Slotted to, Size count, Line factors) = nullptr;
  void (*multiply_all)(Slotted from, Slotted to, Size count, const std::byte* factors, Size stride) = nullptr;

  // to[i] = -from[i] / (k^2 + across[lane]) with k = min(i, period - i), or 0 where that is 0.
  void (*divide_by_wave_numbers)(Slotted from, Slotted to, Size count, Size period,
                                 const double* across) = nullptr;

  // A copy that bypasses the caches. Other cores may not see it before `drain`.
  void (*stream)(std::byte* to, const std::byte* from, Size bytes) = nullptr;
  void (*drain)() = nullptr;

  // Between the working precision and binary16.
  void (*to_half)(std::byte* to, const std::byte* from, Size count, double scale) = nullptr;
  void (*from_half)(std::byte* to, const std::byte* from, Size count, double scale) = nullptr;
};

const Kernels& portable_kernels(bool float64);
const Kernels& avx2_kernels(bool float64);
const Kernels& avx512_kernels(bool float64);

}  // namespace fftbench::simd
