#include "api/fortran_arrays.h"

#include <fmt/ranges.h>

#include "support/error.h"

namespace fftbench {
namespace {

std::span<const Index> extents_of(const fftbench_array& array) {
  return {array.extent, array.extent + array.rank};
}

std::array<int, dims> fortran_order(const Problem& problem) {
  return problem.batch_last ? std::array{0, 3, 2, 1} : std::array{3, 2, 1, 0};
}

bool is_contiguous(const fftbench_array& array) {
  Index stride = array.element_bytes;
  for (int d = 0; d < array.rank; stride *= array.extent[d++]) {
    if (array.extent[d] > 1 && array.stride_bytes[d] != stride) return false;
  }
  return true;
}

// Nothing for an assumed size, or an element that stands for those behind it.
std::optional<Index> bytes_of(const fftbench_array& array) {
  Index bytes = array.element_bytes;
  for (const Index extent : extents_of(array)) bytes *= extent;
  return array.rank > 0 && array.extent[array.rank - 1] >= 0 ? std::optional(bytes) : std::nullopt;
}

// If it has the block's extents, but for those of 1.
std::optional<Coord> strides_of(const fftbench_array& array, const View& block, const Problem& problem) {
  if (array.rank == 0 || array.element_bytes != block.element.bytes()) return std::nullopt;
  Coord strides = block.strides;
  int d = 0;
  const auto skip_ones = [&] {
    while (d < array.rank && array.extent[d] == 1) d++;
  };
  for (const int dim : fortran_order(problem)) {
    if (block.box.extent(dim) == 1) continue;
    skip_ones();
    if (d == array.rank || array.extent[d] != block.box.extent(dim) ||
        array.stride_bytes[d] % array.element_bytes != 0)
      return std::nullopt;
    strides[dim] = array.stride_bytes[d++] / array.element_bytes;
  }
  skip_ones();
  return d == array.rank ? std::optional(strides) : std::nullopt;
}

// Whether its extents are those of the block with its padding, in any order.
bool is_shaped_as_planned(const fftbench_array& array, const View& block, Index room) {
  const std::span strides(array.stride_bytes, array.rank);
  for (int d = 0; d < dims; d++) {
    const Index stride = block.strides[d] * block.element.bytes();
    if (block.box.extent(d) == 1 || block.strides[d] == 1) continue;
    if (std::ranges::count(strides, stride) == 0) return false;
    room = std::max(room, stride * block.box.extent(d));
  }
  return bytes_of(array).value_or(0) <= room;
}

}  // namespace

CallerArray fortran_operand(const fftbench_array& array, const View& block, const char* name,
                            const Choice& choice, bool is_shaped_for_other) {
  if (array.is_pointer != 0)
    throw InputError(fmt::format("the {} array is a c_ptr. Pass those to fftbench_execute_c_ptr", name));
  auto* const data = static_cast<std::byte*>(array.data);
  const Problem& problem = choice.problem;
  const Index room = choice.plan.buffers[block.buffer].bytes;
  const std::optional<Index> bytes = bytes_of(array);
  const CallerArray as_planned{data,
                               bytes.value_or(room) < room ? std::optional(block.strides) : std::nullopt};
  if (block.box.empty()) return as_planned;
  if (const std::optional<Coord> strides = strides_of(array, block, problem)) return {data, strides};

  const auto refuse = [&](const char* fault) {
    std::vector<Index> extents;
    for (const int dim : fortran_order(problem)) {
      if (dim != batch_dim || block.box.extent(dim) > 1) extents.push_back(block.box.extent(dim));
    }
    throw InputError(
        fmt::format("the {} array {}: it has the extents ({}), and this rank's block ({}). Pass the block's "
                    "section, without any ghost cells",
                    name, fault, fmt::join(extents_of(array), ", "), fmt::join(extents, ", ")));
  };
  if (bytes.value_or(block.span_bytes()) < block.span_bytes()) refuse("is too small");
  const End& end = &block == &choice.plan.input ? problem.input : problem.output;
  const bool has_gaps = !end.addressing.empty() && block.span_bytes() > block.bytes();
  const bool has_axes = (array.rank == 3 || array.rank == 4) && !is_shaped_for_other;
  if (!is_contiguous(array) || (has_axes && (has_gaps || !is_shaped_as_planned(array, block, room))))
    refuse("doesn't match the plan");
  return as_planned;
}

void check_fortran_workspace(const fftbench_array& array, Index bytes) {
  if (array.is_pointer != 0)
    throw InputError(
        "the workspace is a c_ptr. Pass an array from c_f_pointer, or put it in an fftbench_call");
  if (!is_contiguous(array)) throw InputError("the workspace is not contiguous");
  if (bytes_of(array).value_or(bytes) < bytes)
    throw InputError(fmt::format("the workspace has {} bytes, but needs {}", *bytes_of(array), bytes));
}

}  // namespace fftbench
