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

enum class Workload { fft, transpose, convolve, poisson, halo, gradient };
enum class Layout { natural, transposed };
enum class Norm { backward, ortho, forward };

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

  std::array<AxisKind, dims> kinds{};               // For fft; for poisson, those that its walls ask for.
  std::array<std::optional<Index>, dims> cutoff{};  // For fft: the largest wave number that is kept.

  // For poisson and gradient.
  std::array<double, dims> sides{default_side, default_side, default_side, default_side};
  bool second_order = false;

  // Along `axes` any extent (at most the field's, if circular); elsewhere 1 or the field's.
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
  Element input_element() const { return {precision, !real}; }
  Element output_element() const { return {precision, !real || (has_spectrum() && halved_dim())}; }

  // Of a real field: the last of `axes` that is a Fourier axis, if any is.
  std::optional<int> halved_dim() const;

  bool has_real_kinds() const { return kinds != decltype(kinds){}; }
  bool has_cutoff() const;  // One that drops a bin.
  Waves waves(int dim) const {
    return {transforms(dim) ? shape[dim] : 0, kinds[dim], sides[dim], second_order};
  }
};

// The spectrum's shape for fft; n + k - 1 along `axes` for a linear convolution; a batch for each component
// of a gradient; else the input's.
Coord output_shape(const Problem& problem);

// The points in one transform: the product of the extents along `axes`.
Index transform_size(const Problem& problem);

// The same with each axis's period. An unnormalised transform and its inverse multiply by it.
double period_size(const Problem& problem);

// What the unnormalised forward transform is multiplied by.
double forward_scale(const Problem& problem);

// The input's boxes, for a result that is split like the field. The last ones grow with a longer result.
std::vector<Box> result_boxes(const Problem& problem);

// An empty box has none.
Box with_halos(Box box, const Problem& problem);

}  // namespace fftbench
