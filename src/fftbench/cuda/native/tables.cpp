#include "cuda/native/tables.h"

#include <cmath>
#include <numbers>

namespace fftbench {
namespace {

using namespace kernels::gpu;

std::vector<std::byte> rounded(const std::vector<double>& values, Scalar precision) {
  return precision == Scalar::float64 ? bytes_from(values)
                                      : bytes_from(std::vector<float>(values.begin(), values.end()));
}

template <class Real>
std::vector<std::byte> twiddles_in(const Tiling& tile) {
  std::vector<Real> table;
  const auto add = [&](long double turns, long double size) {
    const long double angle = -2 * std::numbers::pi_v<long double> * turns;
    table.push_back(static_cast<Real>(size * std::cos(angle)));
    table.push_back(static_cast<Real>(size * std::sin(angle)));
  };
  for (int stage = 0; stage < last_stage; stage++) {
    const int columns = twiddle_columns(tile, stage);
    for (int k = 1; k < tile.radix[stage]; k++) {
      for (int j = 0; j < columns; j++)
        add(static_cast<long double>(j * k) / (tile.radix[stage] * columns), 1);
    }
  }
  // A further quarter turn is the factor -i.
  for (int k = 0; k < (tile.halved != 0 ? tile.length : 1); k++) add(0.25L + k / (2.0L * tile.length), 0.5L);
  return bytes_from(table);
}

}  // namespace

void place_twiddles(Tiling& tile, int value_bytes) {
  tile.twiddle_start[0] = 0;
  for (int stage = 0; stage < last_stage; stage++) {
    tile.twiddle_start[stage + 1] =
        tile.twiddle_start[stage] + (tile.radix[stage] - 1) * twiddle_columns(tile, stage);
  }
  tile.factored_twiddles = tile.across == 0 && tile.length * value_bytes > 16 << 10;
}

std::vector<std::byte> twiddle_table(const Tiling& tile, Scalar precision) {
  return precision == Scalar::float64 ? twiddles_in<double>(tile) : twiddles_in<float>(tile);
}

std::vector<std::byte> wave_table(const Waves& waves, double (Waves::*value)(Index) const, Index first,
                                  Index end, Scalar precision, double factor) {
  std::vector<double> values;
  for (Index i = first; i < end; i++) values.push_back(factor * (waves.*value)(i));
  return rounded(values, precision);
}

std::vector<std::byte> factor_table(const LineMap& map, int terms, Scalar precision) {
  std::vector<double> parts;
  for (const auto& output : map) {
    for (const Term& term : std::span(output).first(terms))
      parts.insert(parts.end(), {term.factor.real(), term.factor.imag()});
  }
  return rounded(parts, precision);
}

std::vector<std::byte> map_table(const LineMap& map, Index absent_index, Scalar precision) {
  const int terms = term_count(map);
  std::vector<int> indices;
  for (const auto& output : map) {
    for (const Term& term : std::span(output).first(terms))
      indices.push_back(static_cast<int>(term.exists() ? term.index : absent_index));
  }
  std::vector<std::byte> table = factor_table(map, terms, precision);
  std::ranges::copy(bytes_from(indices), std::back_inserter(table));
  return table;
}

bool update_piece_table(const KernelPass& pass, int side, const AddressOf& address_of,
                        std::vector<std::byte>& contents) {
  const Index count = pass.spec.sides[side].count;
  contents.resize(4 * count * sizeof(Long));
  auto* table = reinterpret_cast<Long*>(contents.data());
  bool changed = false;
  for (const View& piece : pass.sides[side]) {
    const Index bytes = piece.element.bytes();
    const auto first = reinterpret_cast<Long>(address_of(piece));
    if (table[piece.box.lo[pass.dim]] == first) continue;
    changed = true;
    for (Index i = piece.box.lo[pass.dim]; i < piece.box.hi[pass.dim]; i++) {
      table[i] = first + (i - piece.box.lo[pass.dim]) * piece.strides[pass.dim] * bytes;
      for (int d = 0; d < 3; d++) table[(d + 1) * count + i] = piece.strides[pass.line_dims[d]] * bytes;
    }
  }
  return changed;
}

}  // namespace fftbench
