#include "gpu/emulator/plain_dft.h"

#include <map>
#include <numbers>

namespace fftbench::testing {
namespace {

using Line = std::vector<std::complex<double>>;

const Line& roots_of_unity(std::size_t n) {
  static std::map<std::size_t, Line> known;
  Line& roots = known[n];
  for (std::size_t k = roots.size(); k < n; k++) {
    roots.emplace_back(std::polar(1.0L, -2 * std::numbers::pi_v<long double> * k / n));
  }
  return roots;
}

}  // namespace

Line plain_dft(const Line& line, bool inverse) {
  const std::size_t n = line.size();
  if (n == 1) return line;
  std::size_t parts = n;
  for (std::size_t factor = 16; factor > 1 && n > 16; factor--) {
    if (n % factor == 0 && (parts == n || factor == 4)) parts = factor;
  }
  const Line& roots = roots_of_unity(n);
  Line sum(n);
  for (std::size_t first = 0; first < parts; first++) {
    Line part;
    for (std::size_t j = first; j < n; j += parts) part.push_back(line[j]);
    if (part.size() > 1) part = plain_dft(part, inverse);
    for (std::size_t k = 0; k < n; k++) {
      const std::complex<double> root = roots[first * k % n];
      sum[k] += part[k % part.size()] * (inverse ? std::conj(root) : root);
    }
  }
  return sum;
}

}  // namespace fftbench::testing
