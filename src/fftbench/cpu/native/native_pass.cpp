#include "cpu/native/native_pass.h"

#include <cstring>

#include "cpu/instruction_set.h"
#include "cpu/native/wide_spectrum.h"

namespace fftbench {
namespace {

template <class Real>
std::vector<std::byte> squares_of(const Waves& waves, Index count) {
  std::vector<std::byte> bytes(count * sizeof(Real));
  for (Index i = 0; i < count; i++)
    reinterpret_cast<Real*>(bytes.data())[i] = static_cast<Real>(waves.squared(i));
  return bytes;
}

template <class Real>
void unfold(const Lines& lines, Index first, Index count, int lanes, std::byte* line) {
  for (int lane = 0; lane < lanes; lane++) {
    // An idle lane repeats the first row, and may be stored over it.
    const std::byte* factors =
        lines.entry(*lines.factor, index_at(lines.starts, first + (lane < count ? lane : 0)));
    Real* parts = reinterpret_cast<Real*>(line) + lane;
    for (Index bin = 0; bin < lines.passes.front().length; bin++, parts += 2 * lanes) {
      parts[0] = lines.factor_at<Real>(factors, bin).real();
      parts[lanes] = 0;
    }
  }
}

}  // namespace

// A plane's rows are coupled by its own second pass.
NativePass::NativePass(const Pass& pass, const Lines& lines, LineFft::Kind kind, PassTables& tables)
    : kernels(simd_kernels(lines.precision)),
      halves_maps(kind == LineFft::Kind::contiguous && lines.can_halve_maps()),
      fft(tables.line_fft(halves_maps ? Pass{pass.dim, pass.fft_length() / 2} : pass, lines.precision, kind)),
      pass(pass),
      action(lines.action),
      conjugates(lines.conjugates) {
  has_real_values =
      pass.real || (pass.kind != AxisKind::fft && lines.has_real_field() && !lines.passes.front().real);
  const bool are_coupled = lines.passes.size() > 1 ||
                           (lines.contiguous ? lines.are_coupled : !pass.real && lines.columns_are_coupled);
  const bool shares_factor = pass.is_mapped() && action == Action::convolve;  // The two would have only one.
  pairs_lines = has_real_values && !fft.halved() && !halves_maps && are_coupled && !shares_factor;

  const bool has_port = kind == LineFft::Kind::strided || kind == LineFft::Kind::reversed;
  const bool fills_elements = !pass.real && (!has_real_values || pairs_lines);
  const bool loads = lines.passes.size() == 1 || action == Action::inverse;
  joined = {has_port && fills_elements && loads && fft.entry() != nullptr,
            has_port && fills_elements && fft.exit() != nullptr};

  const Waves& waves = lines.waves[pass.dim];
  if (action == Action::poisson)
    squares =
        (lines.precision == Scalar::float32 ? squares_of<float> : squares_of<double>)(waves, pass.bins());
  if (pass.is_mapped()) plan_maps(lines, tables);
  if (!pass.differentiates) return;
  const bool at_entry = joined.entry && action == Action::inverse;
  std::vector<WideComplex> factors(pass.bins());
  for (Index i = 0; i < pass.bins(); i++)
    factors[at_entry ? fft.entry_places()[i] : i] = {0,
                                                     lines.slope(pass.dim, i) * (at_entry ? lines.scale : 1)};
  append_rounded(at_entry ? in.factors : slopes, factors, lines.precision);
}

void NativePass::plan_maps(const Lines& lines, PassTables& tables) {
  const LineMaps& first = tables.maps(pass, action == Action::inverse);
  const LineMaps& last = tables.maps(pass, action != Action::forward);
  const auto as_scalars = halves_maps ? halved_maps : scalar_maps;
  const int scalars = halves_maps ? 1 : 2;
  const ScalarMaps there = as_scalars(first);
  const ScalarMaps back = action > Action::inverse ? as_scalars(last) : there;
  joined = {joined.entry && term_count(first.before) == 1, joined.exit && only_picks(last.after)};
  in = joined.entry ? joined_before(first.before, fft, lines.precision, lines.scale)
                    : placed_before(there.before, scalars, fft, lines.precision);
  out = placed_after(back.after, scalars, fft, lines.precision);
  if (joined.exit) out.picks = picks_after(last.after, fft);
  if (action <= Action::inverse) return;
  turn_ = {placed_after(there.after, scalars, fft, lines.precision),
           placed_before(back.before, scalars, fft, lines.precision)};
}

void NativePass::clear(simd::Slotted elements, Index count) const {
  if (count <= 0) return;
  kernels.clear(elements, count);
  kernels.clear({elements.line + kernels.vector_bytes, elements.slots}, count);
}

void NativePass::differentiate(simd::Slotted bins, Index count) const {
  if (!slopes.empty())
    kernels.multiply_all(bins, bins, count, slopes.data(), std::ssize(slopes) / pass.bins(), false);
}

void NativePass::prepare_bins(simd::Slotted bins, Index given) const {
  differentiate(bins, given);
  clear({bins.line, bins.slots + given}, pass.bins() - given);
}

void NativePass::run_mapped(std::byte* line, std::byte* bins, const Multiplier* multipliers,
                            LineFft::Skip skip, std::byte* work, simd::Prefetch& ahead) const {
  const auto mix = [&](const PlacedMap& map, std::byte* place) {
    kernels.mix(place, map.mixtures.data(), map.mixture_count, ahead);
    kernels.clear({place, map.gaps.data()}, std::ssize(map.gaps));
  };
  if (has_real_values && !pairs_lines && !halves_maps)
    kernels.clear({line + kernels.vector_bytes, in.slots.data()}, std::ssize(in.slots));
  mix(in, line);
  fft.run(line, line, {skip.entry, skip.exit && action <= Action::inverse}, work, ahead);
  if (action > Action::inverse) {
    Multiplier both = multipliers[0];
    if (pairs_lines)
      std::copy_n(multipliers[1].wave_numbers.begin(), simd::most_lanes,
                  both.wave_numbers.begin() + simd::most_lanes);
    mix(turn_[0], line);
    multiply({line, turn_[0].slots.data()}, {bins, turn_[1].slots.data()}, both);
    mix(turn_[1], bins);
    fft.run(bins, line, {false, skip.exit}, work, ahead);
  }
  mix(out, line);
}

void NativePass::multiply(simd::Slotted from, simd::Slotted to, const Multiplier& multiplier) const {
  if (action == Action::poisson) {
    kernels.divide_by_wave_numbers(from, to, pass.bins(), squares.data(), multiplier.wave_numbers.data());
  } else if (multiplier.scalars != nullptr) {
    kernels.multiply_all(from, to, pass.bins(), multiplier.scalars, multiplier.stride, conjugates);
  } else {
    kernels.multiply(from, to, pass.bins(), multiplier.line, conjugates);
  }
  differentiate(to, pass.bins());
}

void NativePass::unfold_factor(const Lines& lines, Index first, Index count, std::byte* line) const {
  (lines.precision == Scalar::float32 ? unfold<float> : unfold<double>)(lines, first, count, kernels.lanes,
                                                                        line);
}

void NativePass::run(std::byte* line, std::byte* bins, Index given, const Multiplier* multipliers,
                     LineFft::Skip skip, std::byte* work, simd::Prefetch& ahead) const {
  if (pass.is_mapped()) return run_mapped(line, bins, multipliers, skip, work, ahead);
  const bool multiplies = action == Action::convolve || action == Action::poisson;
  if (reads_bins()) {
    for (int half = 0; half < halves(); half++)
      prepare_bins({bins + half * half_bytes(), fft.dense_slots()}, given);
  } else {
    if (!skip.entry) fft.pad(line, given);
    if (action == Action::inverse) differentiate({line, fft.input_slots()}, given);
    if (pass.real && !fft.halved() && !pairs_lines)
      kernels.clear({line + kernels.vector_bytes, fft.input_slots()}, given);
    fft.run(line, line, {skip.entry, skip.exit && !multiplies}, work, ahead);
  }
  const simd::Slotted spectrum{line, fft.output_slots(false)};
  if (!pass.real) {
    if (!multiplies) return;
    multiply(spectrum, {bins, fft.input_slots()}, multipliers[0]);
    return fft.run(bins, line, {false, skip.exit}, work, ahead);
  }

  if (fft.halved()) {
    const simd::Slotted dense{bins, fft.dense_slots()};
    if (!reads_bins()) kernels.separate(spectrum, dense, fft.length(), fft.pair_twiddles(false), ahead);
    if (writes_bins()) return;
    if (multiplies) multiply(dense, dense, multipliers[0]);
    kernels.combine(dense, {line, fft.input_slots()}, fft.length(), fft.pair_twiddles(true), ahead);
    return fft.run(line, line, {}, work, ahead);
  }

  const std::array parts{bins, pairs_lines ? bins + half_bytes() : nullptr};
  if (!reads_bins()) kernels.split(spectrum, pass.length, parts[0], parts[1]);
  if (writes_bins()) return;
  for (int half = 0; multiplies && half < halves(); half++) {
    multiply({parts[half], fft.dense_slots()}, {parts[half], fft.dense_slots()}, multipliers[half]);
  }
  kernels.merge(parts[0], parts[1], pass.length, {line, fft.input_slots()});
  fft.run(line, line, {}, work, ahead);
}

}  // namespace fftbench
