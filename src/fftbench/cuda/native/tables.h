// The tables that native kernels read: twiddles, wave numbers, maps, and the addresses of a side that lies in
// pieces.
#pragma once

#include <span>

#include "cuda/native/native_plan.h"

namespace fftbench {

// Sets twiddle_start and factored_twiddles.
void place_twiddles(kernels::gpu::Tiling& tile, int value_bytes);

// Each entry is rounded once, from extended precision. The table is never empty.
std::vector<std::byte> twiddle_table(const kernels::gpu::Tiling& tile, Scalar precision);

// value(i) for each index from `first` to `end`.
std::vector<std::byte> wave_table(const Waves& waves, double (Waves::*value)(Index) const, Index first,
                                  Index end, Scalar precision, double factor = 1);

// That many complex factors for each output.
std::vector<std::byte> factor_table(const LineMap& map, int terms, Scalar precision);

// As PassArguments::maps describes it.
std::vector<std::byte> map_table(const LineMap& map, Index absent_index, Scalar precision);

template <class T>
std::vector<std::byte> bytes_from(const std::vector<T>& values) {
  const auto bytes = std::as_bytes(std::span(values));
  return {bytes.begin(), bytes.end()};
}

// Makes `contents`, which is empty or from an earlier call, the table that Side::in_pieces describes. Returns
// whether it changed.
bool update_piece_table(const KernelPass& pass, int side, const AddressOf& address_of,
                        std::vector<std::byte>& contents);

}  // namespace fftbench
