// The narrow wire's codec by itself, on the CPU and on the emulated GPU.
#include <gtest/gtest.h>

#include <cfenv>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <random>

#include "cpu/cpu_device.h"
#include "exec/host_memory.h"
#include "gpu/steps/emulated_device.h"
#include "plan/wire.h"

namespace fftbench::testing {
namespace {

template <class Real>
class Codec : public ::testing::Test {
 protected:
  using Values = std::vector<Real>;
  static constexpr Scalar scalar = sizeof(Real) == 4 ? Scalar::float32 : Scalar::float64;

  struct Passage {
    std::vector<std::byte> coded;
    Values values;  // With -7 in the gaps.
  };

  static std::vector<int> all_bits() {
    return sizeof(Real) == 4 ? std::vector{16, 24} : std::vector{16, 24, 32, 40, 48};
  }

  static Values noise(Index count) {
    std::mt19937 random(count);
    Values values(count);
    for (Real& value : values) value = static_cast<Real>(std::uniform_real_distribution(-1.0, 1.0)(random));
    return values;
  }

  static Coding rows_of(Index rows, Index length, int bits) {
    const Coord extents{1, 1, rows, length};
    return {.values = {0, 0, 0, {scalar, false}, whole(extents), dense_strides(extents)},
            .bits = bits,
            .separates = {true, true, true, false}};
  }

  static Passage pass_on(Device& device, Coding step, const Values& values) {
    const Index coded_bytes = walk_of(step).blocks * (4 * step.bits + 2);
    const Index bytes = std::ssize(values) * Index{sizeof(Real)};
    step.coded = flat_view(1, 0, 0, round_up(coded_bytes, 4));
    const Memory memory{{allocate_host(bytes), allocate_host(step.coded.bytes())}};
    auto* const place = reinterpret_cast<Real*>(memory.address(step.values));
    std::ranges::copy(values, place);
    for (const bool encodes : {true, false}) {
      step.encodes = encodes;
      if (!encodes) std::fill_n(place, values.size(), -7);
      device.prepare({"", step}, memory)->run({memory});
    }
    const std::byte* coded = memory.address(step.coded);
    return {{coded, coded + coded_bytes}, {place, place + values.size()}};
  }

  // Every device must make the same bytes of finite values, and the same values of those.
  static Values passed(const Coding& step, const Values& values) {
    const Passage on_gpu = pass_on(*make_emulated_device(), step, values);
    const auto is_finite = [](Real value) { return std::isfinite(value); };
    const auto are_same = [](Real a, Real b) { return a == b || (std::isnan(a) && std::isnan(b)); };
#if defined(__x86_64__)
    const std::vector<const char*> sets{"portable", ""};
#else
    const std::vector<const char*> sets{""};
#endif
    for (const char* set : sets) {
      setenv("FFTBENCH_SIMD", set, 1);
      const Passage on_cpu = pass_on(*make_cpu_device({.threads = 2}, nullptr), step, values);
      EXPECT_TRUE(on_cpu.coded == on_gpu.coded || !std::ranges::all_of(values, is_finite)) << set;
      EXPECT_TRUE(std::ranges::equal(on_cpu.values, on_gpu.values, are_same)) << set;
    }
    unsetenv("FFTBENCH_SIMD");
    return on_gpu.values;
  }

  // Half a step, which is up to a sixteenth too large, and the rounding of the precision itself.
  static Real limit(Real largest, int bits) {
    using Limits = std::numeric_limits<Real>;
    return largest * (std::ldexp(Real{1.07}, -bits) + Limits::epsilon()) + Limits::denorm_min();
  }
};

using Reals = ::testing::Types<float, double>;
TYPED_TEST_SUITE(Codec, Reals);

TYPED_TEST(Codec, EachRowKeepsItsBitsAtAnyScale) {
  using Limits = std::numeric_limits<TypeParam>;
  constexpr int lowest = Limits::min_exponent - Limits::digits - 2;
  constexpr Index length = 45;
  const Index rows = Limits::max_exponent - lowest;
  const auto largest = [](Index row) {
    return std::ldexp(std::nextafter(TypeParam{2}, TypeParam{0}), lowest + row);
  };
  auto values = this->noise(rows * length);
  for (Index i = 0; i < rows * length; i++)
    values[i] = largest(i / length) * (i % length == 3 ? 1 : values[i]);
  for (const int bits : this->all_bits()) {
    const auto found = this->passed(this->rows_of(rows, length, bits), values);
    for (Index i = 0; i < rows * length; i++)
      ASSERT_LE(std::abs(found[i] - values[i]), this->limit(largest(i / length), bits)) << bits << " " << i;
  }
}

TYPED_TEST(Codec, WhatIsNotFiniteBecomesNanInItsOwnRowOnly) {
  auto values = this->noise(4 * 20);
  values[25] = NAN;
  values[79] = -INFINITY;
  for (const int bits : this->all_bits()) {
    const auto found = this->passed(this->rows_of(4, 20, bits), values);
    for (Index i = 0; i < 4 * 20; i++) EXPECT_EQ(std::isnan(found[i]), i / 20 % 2 == 1) << bits << " " << i;
  }
}

TYPED_TEST(Codec, ZerosStayZerosAndRaiseNoException) {
  const std::vector<TypeParam> zeros(70);
  std::feclearexcept(FE_ALL_EXCEPT);
  EXPECT_EQ(this->passed(this->rows_of(1, 70, 16), zeros), zeros);
  EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), 0);
}

// Members differ in size by powers of a thousand, and gaps hold NaN.
TYPED_TEST(Codec, WalksAnyLayoutMemberByMember) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 150; trial++) {
    Coding step{.values = {.element = {this->scalar, trial % 2 == 0}}, .bits = trial % 3 == 0 ? 16 : 24};
    View& view = step.values;
    std::array order{0, 1, 2, 3};
    std::ranges::shuffle(order, random);
    Index size = 1;
    for (const int d : order) {
      view.box.hi[d] = 1 + random() % (d == order[0] ? 70 : 5);
      view.strides[d] = size;
      size = size * view.box.hi[d] + (random() % 3 == 0 ? 1 : 0);
      step.separates[d] = random() % 3 == 0;
    }
    const Index parts = view.element.components();
    const auto noise = this->noise(size * parts);
    std::vector<TypeParam> values(noise.size(), NAN);
    std::vector<TypeParam> scales(noise.size());
    for_each_index(view.box, [&](const Coord& at) {
      Index member = 0;
      for (int d = 0; d < dims; d++) member += step.separates[d] ? at[d] : 0;
      for (Index part = 0; part < parts; part++) {
        const Index i = offset_of(view.box, view.strides, at) * parts + part;
        scales[i] = static_cast<TypeParam>(std::pow(1000, member % 7));
        values[i] = noise[i] * scales[i];
      }
    });
    const auto found = this->passed(step, values);
    for (std::size_t i = 0; i < found.size(); i++) {
      if (scales[i] == 0) {
        ASSERT_EQ(found[i], -7) << trial;
      } else {
        ASSERT_LE(std::abs(found[i] - values[i]), this->limit(scales[i], step.bits)) << trial;
      }
    }
  }
}

}  // namespace
}  // namespace fftbench::testing
