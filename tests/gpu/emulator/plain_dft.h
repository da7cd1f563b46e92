// The DFT from its definition, split by prime factors only to save time. It shares nothing with the kernels.
#pragma once

#include <complex>
#include <vector>

namespace fftbench::testing {

// Unnormalised, with exponent +1 if `inverse`.
std::vector<std::complex<double>> plain_dft(const std::vector<std::complex<double>>& line, bool inverse);

}  // namespace fftbench::testing
