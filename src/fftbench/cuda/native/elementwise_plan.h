// Work that treats each element of a box by itself, and its launches.
#pragma once

#include <memory>

#include "cuda/native/native_plan.h"
#include "kernels/gpu/element_arguments.h"

namespace fftbench {

using kernels::gpu::ElementAction;

// The views have equal extents and, unlike a plan's, any strides. A real source has the imaginary part 0, and
// a real target takes the real part.
struct Elementwise {
  ElementAction action = ElementAction::copy;
  View source;  // The target again, where the action has none.
  View target;
  double scale = 1;
  std::array<Waves, dims> waves{};  // For poisson and differentiate.

  // For map, along whose dimension the extents differ.
  std::shared_ptr<const LineMap> map;
  int map_dim = 0;

  bool conjugates = false;               // The factor of multiply and differentiate.
  std::array<bool, dims> is_mirrored{};  // For hermitian, which takes index j to -j along these.

  Scalar precision() const { return target.element.scalar; }
};

inline Elementwise clearing(const View& view) { return {ElementAction::clear, view, view}; }

// Whether the copy engines can do it, which leaves the multiprocessors alone and every bit as it is.
bool is_plain(const Elementwise& work);

// For a Copy or a Clear, with the dimensions in the order that suits the memory.
std::optional<Elementwise> as_elementwise(const Step& step);

constexpr Index largest_element_launch = Index{1} << 30;

std::vector<kernels::gpu::ElementArguments> bind_elementwise(const Elementwise& work,
                                                             const AddressOf& address_of,
                                                             const StoreTable& store_table,
                                                             Index limit = largest_element_launch);

inline int blocks_of(const kernels::gpu::ElementArguments& arguments) {
  return static_cast<int>(
      ceil_div(arguments.count, kernels::gpu::element_threads * kernels::gpu::elements_per_thread));
}

// Boxes of at most `limit` elements that tile `box`. Outer dimensions are cut first.
std::vector<Box> cut_box(const Box& box, Index limit);

}  // namespace fftbench
