#include "bench/input/signals.h"

#include <gtest/gtest.h>

#include "bench/validate/block.h"
#include "validate/trial.h"

namespace fftbench {
namespace {

constexpr std::array<Element, 4> elements{
    {{Scalar::float32, false}, {Scalar::float32, true}, {Scalar::float64, false}, {Scalar::float64, true}}};

// The 24 bits of each part of the value at that position in C order.
std::complex<long double> bits_at(const Source& source, const Coord& shape, Index position) {
  const Coord at{0, 0, position / shape[3], position % shape[3]};
  const OwnedBlock one({Scalar::float32, true}, {at, {1, 1, at[2] + 1, at[3] + 1}}, source);
  return (one.get(at) + Number(0.5, 0.5)) * 0x1p24L;
}

// Saved results and users' own tests depend on these. They follow from the formula in docs/validation.md.
TEST(Signals, RandomValuesNeverChange) {
  const Coord shape{1, 1, Index{1} << 30, 3000};
  const Source input = random_source(shape, 12345);
  EXPECT_EQ(bits_at(input, shape, 0), Number(16615862, 11560541));
  EXPECT_EQ(bits_at(input, shape, 1).real(), 10283670);
  EXPECT_EQ(bits_at(input, shape, (1 << 20) - 1).real(), 887377);
  EXPECT_EQ(bits_at(input, shape, 1 << 20).real(), 8055207);
  EXPECT_EQ(bits_at(input, shape, (Index{1} << 40) + 5).real(), 9405788);
  EXPECT_EQ(bits_at(random_source(shape, ~std::uint64_t{0}), shape, 7).real(), 16139670);
  EXPECT_EQ(bits_at(random_kernel_source(shape, 12345), shape, 0), Number(8727169, 12410453));
}

// The boxes straddle a change of the hash's key, and the end of the plane waves' table.
TEST(Signals, ValuesDependOnTheIndexAlone) {
  const Coord shape{2, 20, 30, 1100};
  const Box outer{{1, 11, 22, 0}, {2, 13, 25, 1100}};
  const Box inner{{1, 11, 23, 250}, {2, 12, 25, 1050}};
  for (const Source& source : {random_source(shape, 9), plane_wave_source(shape, 9)}) {
    for (const Element element : elements) {
      std::vector<std::byte> dense(outer.count() * element.bytes());
      const HostBlock all = dense_block(dense.data(), element, outer);
      source(all);
      const OwnedBlock part(element, inner, source);
      const OwnedBlock exact({Scalar::float64, true}, inner, source);
      for_each_index(inner, [&](const Coord& at) {
        ASSERT_TRUE(std::equal(all.at(at), all.at(at) + element.bytes(), part.block().at(at)));
        ASSERT_NEAR(part.get(at).real(), exact.get(at).real(), 0x1p-24);
        ASSERT_LE(std::abs(exact.get(at)), 1);
      });
    }
  }
}

TEST(Signals, RandomValuesAreUniformAndUncorrelated) {
  constexpr Index count = Index{1} << 21;
  constexpr Index bins = 256;
  const Coord shape{1, 1, 1, count};
  std::vector<float> values(count);
  std::vector<float> next_seed(count);
  random_source(shape, 1)(dense_block(values.data(), {}, whole(shape)));
  random_source(shape, 2)(dense_block(next_seed.data(), {}, whole(shape)));

  std::array<double, bins> histogram{};
  for (const float value : values) histogram.at(static_cast<std::size_t>((value + 0.5) * bins))++;
  double chi_squared = 0;
  const double expected = static_cast<double>(count) / bins;
  for (const double found : histogram) chi_squared += (found - expected) * (found - expected) / expected;
  EXPECT_NEAR(chi_squared, bins - 1, 4 * std::sqrt(2.0 * bins));

  const auto sigmas = [&](const std::vector<float>& other, Index lag) {
    double sum = 0;
    for (Index i = 0; i < count; i++) sum += values[i] * other[(i + lag) % count];
    return std::abs(sum) * 12 / std::sqrt(count);
  };
  EXPECT_LT(sigmas(next_seed, 0), 4);
  for (const Index lag : {1, 2, 3, 512, 1 << 17, 1 << 20}) EXPECT_LT(sigmas(values, lag), 5) << lag;
}

TEST(Signals, KernelIsPaddedAlongTheAxesAndBroadcastOverTheRest) {
  const Coord kernel_shape{2, 1, 3, 1};
  const Source kernel = random_kernel_source(kernel_shape, 4);
  const Values taps = read_all(kernel, kernel_shape, elements[1]);
  const Box box{{1, 2, 1, 1}, {2, 5, 6, 4}};
  const OwnedBlock broadcast(elements[1], box,
                             padded_kernel_source(kernel, kernel_shape, {false, false, true, false}));
  const OwnedBlock padded(elements[1], box,
                          padded_kernel_source(kernel, kernel_shape, {false, true, true, false}));
  for_each_index(box, [&](const Coord& at) {
    EXPECT_EQ(broadcast.get(at), at[2] < 3 ? (taps[{1, 0, at[2], 0}]) : Number(0));
    EXPECT_EQ(padded.get(at), Number(0));
  });
}

}  // namespace
}  // namespace fftbench
