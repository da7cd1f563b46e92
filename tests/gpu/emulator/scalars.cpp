// Scalars whose precision is a run-time value.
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

}  // namespace

double load_scalar(const void* address, int bytes) {
  return bytes == 4 ? load<float>(address) : load<double>(address);
}

void store_scalar(void* address, int bytes, double value) {
  bytes == 4 ? store(address, static_cast<float>(value)) : store(address, value);
}

}  // namespace fftbench::testing
