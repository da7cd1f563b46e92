// What is to be computed, apart from how. Shapes and axes are in the four dimensions of box.h.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "geometry/element.h"
#include "geometry/end.h"
#include "geometry/grid.h"
#include "geometry/waves.h"

namespace fftbench {

enum class Workload { fft, transpose, convolve, poisson, halo, gradient, multiply };
enum class Layout { natural, transposed };
enum class Norm { backward, ortho, forward };

// Whether the caller sees the spectrum, or a factor in it, and so chooses its kinds and cutoffs.
constexpr bool shows_spectrum(Workload workload) {
  return workload == Workload::fft || workload == Workload::multiply;
}

// Of a gradient. They follow each other along the batch.
constexpr int component_count = dims - 1;

struct Problem {
  Coord shape{1, 1, 1, 1};
  std::vector<int> axes{1, 2, 3};  // Distinct, never the batch.
  bool real = true;                // Whether the field is.
  Scalar precision = Scalar::float32;
  Layout layout = Layout::natural;
  Norm norm = Norm::backward;  // Convolve and poisson give the same result under every norm.
  bool in_place = false;
  Workload workload = Workload::fft;

  std::array<AxisKind, dims> kinds{};               // For poisson, those that its walls ask for.
  std::array<std::optional<Index>, dims> cutoff{};  // The largest wave number that is kept.

  std::array<double, dims> sides{default_side, default_side, default_side, default_side};

  // For poisson and gradient.
  bool second_order = false;
  bool open = false;  // Free space lies past both ends of all `axes`, which are two or three.

  // Along `axes` any extent (at most the field's, if circular); elsewhere 1 or the field's. For multiply,
  // that of one field's spectrum.
  Coord kernel_shape{1, 1, 1, 1};
  bool linear = false;

  // Cells past an edge that isn't periodic are zero.
  Coord halo_width{};
  std::array<bool, dims> halo_periodic{};
  bool halo_adds = false;

  // Of each real value in a message. It is exact unless they are fewer than the precision's.
  int wire_bits = 64;

  // The caller's arrays. With halos, `input` has the boxes without them, and `output` has none.
  End input;
  End output;
  End kernel;                     // It never has boxes.
  bool any_strides = false;       // What has no addressing may have gaps, and room to spare.
  bool batch_last = false;        // What has none interleaves its batch.
  bool overwrites_input = false;  // An inverse that is out of place may.
  bool ends_nest = false;         // For halo: the block is the interior of the padded one.
  std::shared_ptr<const CallersGrid> callers_grid;  // It stands for boxes that form one.

  // Each program is the adjoint of the one that runs the other way, for the real inner product of the arrays.
  bool adjoint = false;

  bool codes_messages() const { return wire_bits < 8 * bytes_of(precision); }
  bool transforms(int dim) const { return std::find(axes.begin(), axes.end(), dim) != axes.end(); }
  bool has_transform() const { return workload != Workload::transpose && workload != Workload::halo; }
  bool has_spectrum() const { return workload == Workload::fft; }
  bool ends_in_field() const { return has_transform() && !has_spectrum(); }
  bool has_kernel() const { return workload == Workload::convolve || workload == Workload::multiply; }
  bool solves() const { return workload == Workload::poisson || workload == Workload::gradient; }
  bool is_padded() const { return linear || open; }  // With zeros along `axes`, so that nothing wraps around.
  Element input_element() const { return {precision, !real}; }
  Element spectrum_element() const { return {precision, !real || halved_dim()}; }
  Element output_element() const { return has_spectrum() ? spectrum_element() : input_element(); }
  Element kernel_element() const {
    return workload == Workload::multiply ? spectrum_element() : input_element();
  }

  // Of a real field: the last of `axes` that is a Fourier axis, if any is.
  std::optional<int> halved_dim() const;

  bool has_real_kinds() const { return kinds != decltype(kinds){}; }
  bool has_cutoff() const;  // One that drops a bin.
  Waves waves(int dim) const {
    return {transforms(dim) ? shape[dim] : 0, kinds[dim], sides[dim], second_order};
  }
};

// The bins that are kept.
Coord spectrum_shape(const Problem& problem);

// The spectrum's shape for fft; n + k - 1 along `axes` for a linear convolution; a batch for each component
// of a gradient; else the input's.
Coord output_shape(const Problem& problem);

// The points in one transform: the product of the extents along `axes`.
Index transform_size(const Problem& problem);

// The same with each axis's period. An unnormalised transform and its inverse multiply by it.
double period_size(const Problem& problem);

// For poisson and gradient: the base-2 logarithms of the smallest wave number above 0, and of the largest.
struct WaveRange {
  double lowest = 0;
  double highest = 0;
};
WaveRange wave_range(const Problem& problem);

// What the unnormalised forward transform is multiplied by.
double forward_scale(const Problem& problem);

// The input's boxes, for a result that is split like the field. The last ones grow with a longer result.
std::vector<Box> result_boxes(const Problem& problem);

// An empty box has none.
Box with_halos(Box box, const Problem& problem);

}  // namespace fftbench
