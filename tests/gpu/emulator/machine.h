// The emulated GPU, and on it the templates that kernels/gpu/intrinsics.h declares.
#pragma once

#include <cstring>
#include <functional>
#include <type_traits>

#include "gpu/emulator/emulator.h"
#include "kernels/gpu/intrinsics.h"

namespace fftbench::testing {

void run_grid(const LaunchShape& shape, BankUse* banks, const std::function<void()>& kernel);
void run_threads(int threads, const std::function<void(int)>& work);
void* shared_address(int index, int bytes, bool writes);
void require_aligned(const void* address, int bytes);

}  // namespace fftbench::testing

namespace fftbench::kernels::gpu {

template <class Work>
void each_thread(int threads, Work work) {
  testing::run_threads(threads, std::ref(work));
}

template <class T>
T read_shared(int index) {
  T value;
  std::memcpy(&value, testing::shared_address(index, sizeof(T), false), sizeof(T));
  return value;
}

template <class T>
void write_shared(int index, const T& value) {
  std::memcpy(testing::shared_address(index, sizeof(T), true), &value, sizeof(T));
}

template <class T>
T read_table(const char* table, int index) {
  testing::require_aligned(table, sizeof(T));
  T value;
  std::memcpy(&value, table + index * sizeof(T), sizeof(T));
  return value;
}

template <class T>
void write_word(char* address, T value) {
  testing::require_aligned(address, sizeof(T));
  std::memcpy(address, &value, sizeof(T));
}

template <class Real>
Complex<Real> load_value(const char* address, bool complex, bool /*streaming*/) {
  testing::require_aligned(address, sizeof(Real) * (complex ? 2 : 1));
  return {static_cast<Real>(testing::load_scalar(address, sizeof(Real))),
          static_cast<Real>(complex ? testing::load_scalar(address + sizeof(Real), sizeof(Real)) : 0)};
}

template <class Real>
void store_value(char* address, bool complex, bool /*streaming*/, const Complex<Real>& value) {
  testing::require_aligned(address, sizeof(Real) * (complex ? 2 : 1));
  testing::store_scalar(address, sizeof(Real), value.re);
  if (complex) testing::store_scalar(address + sizeof(Real), sizeof(Real), value.im);
}

}  // namespace fftbench::kernels::gpu
