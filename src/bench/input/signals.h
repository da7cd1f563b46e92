// Generated inputs. Each value is a function of the seed and its global index alone, the same in every
// release.
#pragma once

#include <cstdint>

#include "geometry/host_block.h"

namespace fftbench {

// Each component is uniform in [-0.5, 0.5), and exact in float32.
Source random_source(const Coord& shape, std::uint64_t seed);

// The default kernel of convolve and multiply: as random_source, from another stream.
Source random_kernel_source(const Coord& shape, std::uint64_t seed);

// A sum of a few plane waves, at most 1 in magnitude.
Source plane_wave_source(const Coord& shape, std::uint64_t seed);

// The kernel zero-padded along the dimensions marked in `along`, and broadcast over the others.
Source padded_kernel_source(Source kernel, const Coord& kernel_shape, const std::array<bool, dims>& along);

}  // namespace fftbench
