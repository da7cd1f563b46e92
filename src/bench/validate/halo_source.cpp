#include "bench/validate/halo_source.h"

#include <cstring>
#include <utility>

#include "bench/validate/block.h"

namespace fftbench::validation {
namespace {

Index floor_div(Index value, Index step) { return value / step - (value % step < 0 ? 1 : 0); }

// Fills the part of the block that lies in one periodic image of the field.
void fill_image(const Source& field, const Problem& problem, const HostBlock& block, const Coord& image) {
  Box bounds;
  bool zero = false;
  for (int d = 0; d < dims; d++) {
    bounds.lo[d] = image[d] * problem.shape[d];
    bounds.hi[d] = bounds.lo[d] + problem.shape[d];
    zero = zero || (image[d] != 0 && !problem.halo_periodic[d]);
  }
  HostBlock part = block.clip(bounds);
  if (zero) {
    const Index row_bytes = part.box.extent(inner_dim) * part.element.bytes();
    for_each_row(part.box, [&](const Coord& at) { std::memset(part.at(at), 0, row_bytes); });
    return;
  }
  for (int d = 0; d < dims; d++) {
    part.box.lo[d] -= bounds.lo[d];
    part.box.hi[d] -= bounds.lo[d];
  }
  field(part);
}

}  // namespace

Source halo_source(Source field, const Problem& problem) {
  return [field = std::move(field), problem](const HostBlock& block) {
    if (block.box.empty()) return;
    Box images;
    for (int d = 0; d < dims; d++) {
      images.lo[d] = floor_div(block.box.lo[d], problem.shape[d]);
      images.hi[d] = floor_div(block.box.hi[d] - 1, problem.shape[d]) + 1;
    }
    for_each_index(images, [&](const Coord& image) { fill_image(field, problem, block, image); });
  };
}

Source summed_source(Source field, const Problem& problem, std::vector<Box> blocks) {
  return [field = std::move(field), problem, blocks = std::move(blocks)](const HostBlock& block) {
    if (block.box.empty()) return;
    const Coord strides = dense_strides(block.box.extents());
    std::vector<int> counts(block.box.count());
    for (const Box& other : blocks) {
      if (other.empty()) continue;
      // Along each dimension, the indices within the block that the padded one mirrors, some of them several
      // times.
      const Box padded = with_halos(other, problem);
      std::array<std::vector<Index>, dims> mirrored;
      for (int d = 0; d < dims; d++) {
        for (Index i = padded.lo[d]; i < padded.hi[d]; i++) {
          const Index index =
              problem.halo_periodic[d] ? i - floor_div(i, problem.shape[d]) * problem.shape[d] : i;
          if (index >= block.box.lo[d] && index < block.box.hi[d]) mirrored[d].push_back(index);
        }
      }
      const Coord extents{std::ssize(mirrored[0]), std::ssize(mirrored[1]), std::ssize(mirrored[2]),
                          std::ssize(mirrored[3])};
      for_each_index(whole(extents), [&](Coord at) {
        for (int d = 0; d < dims; d++) at[d] = mirrored[d][at[d]];
        counts[offset_of(block.box, strides, at)]++;
      });
    }
    field(block);
    visit_typed(block, [&]<class Value>(const Block<Value>& values) {
      for_each_index(block.box, [&](const Coord& at) {
        *values.at(at) *= static_cast<RealOf<Value>>(counts[offset_of(block.box, strides, at)]);
      });
    });
  };
}

}  // namespace fftbench::validation
