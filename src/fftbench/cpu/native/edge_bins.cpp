#include "cpu/native/edge_bins.h"

#include <complex>

#include "cpu/native/panel_port.h"

namespace fftbench {
namespace {

const std::vector<HostBlock>& spectrum_of(const Lines& lines) {
  return lines.action == Action::forward ? lines.target : lines.source;
}

// Calls visit(row k, row -k, the index of their last bins) once for each such pair. A real kind keeps a real
// column real, so each of its rows is its own opposite.
template <class Real, class Visit>
void for_opposite_rows(const Lines& lines, const Coord& start, std::byte** table, const Visit& visit) {
  const Pass& outer = lines.passes.back();
  const Index last = lines.passes.front().length / 2;
  auto** const rows = reinterpret_cast<std::complex<Real>**>(table);
  for (const HostBlock& block : spectrum_of(lines)) {
    const simd::Rows piece = rows_of(block, outer.dim, {start, 1});
    for (Index i = 0; i < piece.count; i++) {
      *table = piece.first + i * piece.pitch;
      __builtin_prefetch(*table++, 1, 2);
    }
  }
  const bool is_fourier = outer.kind == AxisKind::fft;
  for (Index k = 0; k <= (is_fourier ? outer.length / 2 : outer.length - 1); k++)
    visit(rows[k], rows[is_fourier && k > 0 ? outer.length - k : k], last);
}

template <class Real>
void part(const Lines& lines, const Coord& start, std::byte** rows) {
  using Bin = std::complex<Real>;
  for_opposite_rows<Real>(lines, start, rows, [](Bin* row, Bin* opposite, Index last) {
    const Bin a = row[0] * Real{0.5};
    const Bin b = std::conj(opposite[0]) * Real{0.5};
    const Bin last_bin{a.imag() - b.imag(), b.real() - a.real()};
    opposite[0] = std::conj(a + b);
    opposite[last] = std::conj(last_bin);
    row[0] = a + b;
    row[last] = last_bin;
  });
}

// Only the part of each column that gives real values counts, as in any real inverse.
template <class Real>
void join(const Lines& lines, const Coord& start, std::byte** rows) {
  using Bin = std::complex<Real>;
  for_opposite_rows<Real>(lines, start, rows, [](Bin* row, Bin* opposite, Index last) {
    const Bin a = row[0] * Real{0.5} + std::conj(opposite[0]) * Real{0.5};
    const Bin b = row[last] * Real{0.5} + std::conj(opposite[last]) * Real{0.5};
    opposite[0] = {a.real() + b.imag(), b.real() - a.imag()};
    row[0] = {a.real() - b.imag(), a.imag() + b.real()};
  });
}

}  // namespace

bool can_share_edge_bins(const Lines& lines, int lanes) {
  const std::vector<HostBlock>& spectrum = spectrum_of(lines);
  const Pass& outer = lines.passes.back();
  return lines.can_halve() && lines.passes.front().is_plain() &&
         lines.passes.front().length % (Index{2} * lanes) == 0 &&
         spectrum.back().box.hi[outer.dim] == outer.length &&
         (lines.action == Action::forward || lines.may_overwrite_source);
}

void part_edge_bins(const Lines& lines, const Coord& start, std::byte** rows) {
  (lines.precision == Scalar::float32 ? part<float> : part<double>)(lines, start, rows);
}

void join_edge_bins(const Lines& lines, const Coord& start, std::byte** rows) {
  (lines.precision == Scalar::float32 ? join<float> : join<double>)(lines, start, rows);
}

}  // namespace fftbench
