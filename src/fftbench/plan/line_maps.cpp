#include "plan/line_maps.h"

#include <numbers>

namespace fftbench {
namespace {

// exp(-pi i k / n), rounded once.
std::complex<double> half_turns(Index k, Index n) {
  return std::complex<double>(std::polar(1.0L, -std::numbers::pi_v<long double> * k / n));
}

template <class Terms>
LineMap map_of(Index count, const Terms& terms_of) {
  LineMap map(count);
  for (Index i = 0; i < count; i++) map[i] = terms_of(i);
  return map;
}

std::array<Term, 2> one(Index index, std::complex<double> factor = 1) { return {Term{index, factor}}; }
std::array<Term, 2> two(Term first, Term second) { return {first, second}; }

template <class Change>
void change_terms(LineMap& map, const Change& change) {
  for (auto& terms : map) std::ranges::for_each(terms, change);
}

LineMaps fourier_maps(const Pass& pass, bool inverse) {
  const Index n = pass.length;
  const auto bin_of = [&](Index i) { return 2 * i < pass.kept() ? i : i + pass.dropped; };
  if (!inverse)
    return {map_of(n, [](Index j) { return one(j); }),
            map_of(pass.kept(), [&](Index i) { return one(bin_of(i)); })};
  LineMaps maps{LineMap(n), map_of(n, [&](Index j) { return one((n - j) % n); })};
  for (Index i = 0; i < pass.kept(); i++) maps.before[bin_of(i)] = one(i);
  return maps;
}

// Type 1 transforms the line's even or odd extension.
LineMaps extension_maps(const Pass& pass) {
  const Index n = pass.length;
  const Index period = pass.fft_length();
  if (pass.kind == AxisKind::dct1)
    return {map_of(period, [&](Index m) { return one(std::min(m, period - m)); }),
            map_of(n, [](Index k) { return one(k); })};
  LineMaps maps{LineMap(period), map_of(n, [](Index k) { return one(k + 1, {0, 1}); })};
  for (Index j = 0; j < n; j++) {
    maps.before[j + 1] = one(j);
    maps.before[period - 1 - j] = one(j, -1);
  }
  return maps;
}

// The other types need only n points, in Makhoul's order: the even ones, and then the odd ones backward.
LineMaps cosine_maps(int type, Index n) {
  const auto point_at = [&](Index m) { return 2 * m < n ? 2 * m : 2 * (n - m) - 1; };
  if (type == 2) {
    return {map_of(n, [&](Index m) { return one(point_at(m)); }), map_of(n, [&](Index k) {
              return two({k, half_turns(k, 2 * n)}, {(n - k) % n, half_turns(-k, 2 * n)});
            })};
  }
  if (type == 3) {
    return {
        map_of(n,
               [&](Index k) {
                 return k == 0 ? one(0) : two({k, half_turns(k, 2 * n)}, {n - k, half_turns(k - n, 2 * n)});
               }),
        map_of(n, [&](Index j) { return one(j % 2 == 0 ? j / 2 : n - 1 - j / 2); })};
  }
  return {map_of(n, [&](Index m) { return one(point_at(m), half_turns(m, n) * (2 * m < n ? 1.0 : -1.0)); }),
          map_of(n, [&](Index k) {
            return two({k, half_turns(2 * k + 1, 4 * n)}, {n - 1 - k, half_turns(-2 * k - 1, 4 * n)});
          })};
}

// A sine transform is the cosine one with every second point negated, and its bins in reverse.
void turn_into_sines(LineMaps& maps, int type, Index n) {
  if (type != 3) {
    change_terms(maps.before, [](Term& term) { term.factor *= term.index % 2 == 0 ? 1 : -1; });
    std::ranges::reverse(maps.after);
    return;
  }
  change_terms(maps.before, [&](Term& term) { term.index = n - 1 - term.index; });
  for (Index j = 1; j < n; j += 2) maps.after[j][0].factor *= -1;
}

void weigh_ends(LineMaps& maps, bool is_sine, int type, Index n) {
  const auto is_end = [&](Index i) {
    return type == 1 ? !is_sine && (i == 0 || i == n - 1) : i == (is_sine ? n - 1 : 0);
  };
  if (type == 1 || type == 3)
    change_terms(maps.before,
                 [&](Term& term) { term.factor *= is_end(term.index) ? std::numbers::sqrt2 : 1; });
  for (Index k = 0; k < n && type <= 2; k++) {
    for (Term& term : maps.after[k]) term.factor /= is_end(k) ? std::numbers::sqrt2 : 1;
  }
}

}  // namespace

LineMaps line_maps(const Pass& pass, bool inverse) {
  if (pass.kind == AxisKind::fft) return fourier_maps(pass, inverse);
  const bool is_sine = pass.kind >= AxisKind::dst1;
  int type = (static_cast<int>(pass.kind) - 1) % 4 + 1;
  if (inverse && (type == 2 || type == 3)) type = 5 - type;
  LineMaps maps = type == 1 ? extension_maps(pass) : cosine_maps(type, pass.length);
  if (is_sine && type != 1) turn_into_sines(maps, type, pass.length);
  for (int i = 0; i < pass.end_weights; i++) weigh_ends(maps, is_sine, type, pass.length);
  if (!inverse) {
    maps.after.resize(pass.kept());
    return maps;
  }
  change_terms(maps.before, [&](Term& term) { term = term.index < pass.kept() ? term : Term{}; });
  for (auto& terms : maps.before) {
    if (!terms[0].exists()) std::swap(terms[0], terms[1]);
  }
  return maps;
}

int term_count(const LineMap& map) {
  return std::ranges::any_of(map, [](const auto& terms) { return terms[1].exists(); }) ? 2 : 1;
}

bool only_picks(const LineMap& map) {
  return term_count(map) == 1 && std::ranges::all_of(map, [](const auto& terms) {
           return !terms[0].exists() || terms[0].factor == 1.0;
         });
}

}  // namespace fftbench
