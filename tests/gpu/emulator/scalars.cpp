// The three scalar formats in software, float16 by its definition.
#include <cmath>
#include <cstdint>
#include <cstring>

#include "gpu/emulator/emulator.h"

namespace fftbench::testing {
namespace {

template <class T>
T load(const void* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <class T>
void store(void* address, T value) {
  std::memcpy(address, &value, sizeof value);
}

double from_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 != 0 ? -size : size;
}

std::uint16_t to_half(double value) {
  if (std::isnan(value)) return 0x7fff;
  const double size = std::min(std::abs(value), 65536.0);
  const int exponent = size == 0 ? -14 : std::max(std::ilogb(size), -14);
  const auto units = static_cast<int>(std::nearbyint(std::ldexp(size, 10 - exponent)));
  return static_cast<std::uint16_t>((std::signbit(value) ? 0x8000 : 0) | ((exponent + 14) * 1024 + units));
}

}  // namespace

double load_scalar(const void* address, int bytes) {
  if (bytes == 2) return from_half(load<std::uint16_t>(address));
  return bytes == 4 ? load<float>(address) : load<double>(address);
}

void store_scalar(void* address, int bytes, double value) {
  if (bytes == 2) return store(address, to_half(value));
  bytes == 4 ? store(address, static_cast<float>(value)) : store(address, value);
}

}  // namespace fftbench::testing
