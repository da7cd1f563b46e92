// Every way in which sweeps can do a step, with each instruction set, against direct sums.
#include <gtest/gtest.h>

#include <cstdlib>
#include <set>

#include "cpu/instruction_set.h"
#include "cpu/native_candidates.h"
#include "cpu/step_runner.h"
#include "geometry/smooth.h"
#include "support/error.h"

namespace fftbench::testing {
namespace {

using Values = std::vector<std::complex<double>>;

Values direct_sums(const Values& values, const Coord& shape, int dim, bool inverse) {
  const Index length = shape[dim];
  const Index stride = dense_strides(shape)[dim];
  std::vector<std::complex<double>> roots;
  for (Index k = 0; k < length; k++) roots.emplace_back(unit_root(inverse ? length - k : k, length));
  Values sums(values.size());
  for (Index i = 0; i < std::ssize(values); i++) {
    const Index bin = i / stride % length;
    for (Index j = 0, turn = 0; j < length; j++, turn += turn + bin < length ? bin : bin - length)
      sums[i] += values[i + (j - bin) * stride] * roots[turn];
  }
  return sums;
}

// Rows of `length` values from rows of `given`: the first of them, or a half spectrum's with their opposites.
Values with_rows(const Values& values, Index given, Index length) {
  Values rows;
  for (auto row = values.begin(); row != values.end(); row += given) {
    for (Index i = 0; i < length; i++) rows.push_back(i < given ? row[i] : std::conj(row[length - i]));
  }
  return rows;
}

struct Case {
  Coord shape;
  std::vector<int> axes;  // Inner first.
  Action action = Action::forward;
  bool real = false;
  Index gap = 0;
  bool in_place = false;
  bool in_pieces = false;
};

class Sweeps : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    setenv("FFTBENCH_SIMD", GetParam(), 1);
    try {
      ASSERT_EQ(cpu_instruction_set(), GetParam());
    } catch (const MachineError& error) {
      GTEST_SKIP() << error.what();
    }
  }
  void TearDown() override { unsetenv("FFTBENCH_SIMD"); }

  static Transform step_of(const Case& one, Scalar precision, StepRunner& runner) {
    Transform step{one.action, Engine::native, precision};
    Coord bins = one.shape;
    for (const int dim : one.axes) {
      step.passes.push_back({dim, one.shape[dim], one.real && dim == inner_dim});
      bins[dim] = step.passes.back().bins();
    }
    step.scale = one.action == Action::forward ? 1 : 0.3;
    step.source = {runner.array(one.shape, {precision, !one.real}, one.gap)};
    step.target = {one.in_place ? step.source[0] : runner.array(bins, {precision, true}, 3 * one.gap)};
    if (one.in_pieces) {
      const int dim = one.axes.back();
      const View other = runner.array(bins, {precision, true}, one.gap);
      step.target = {step.target[0].clip(with_range(other.box, dim, 0, 5)),
                     other.clip(with_range(other.box, dim, 5, bins[dim]))};
    }
    if (one.action == Action::inverse) std::swap(step.source, step.target);
    if (one.action == Action::convolve) step.factor = runner.array(bins, {precision, true}, one.gap);
    for (int d = 1; d < dims; d++) step.waves[d] = {one.shape[d]};
    return step;
  }

  static Values values_of(const std::vector<View>& pieces, const StepRunner& runner) {
    const Box box = whole(pieces.back().box.hi);
    Values all(box.count());
    for (const View& piece : pieces) {
      const Values own = runner.values(piece);
      for (Index i = 0; i < piece.box.count(); i++)
        all[offset_of(box, dense_strides(box.hi), index_at(piece.box, i))] = own[i];
    }
    return all;
  }

  static Values expected(const Case& one, const Transform& step, const StepRunner& runner) {
    Values values = values_of(step.source, runner);
    Coord shape = step.source.back().box.hi;
    const Index length = one.shape[inner_dim];
    const bool inverse = one.action == Action::inverse;
    for (auto dim = one.axes.rbegin(); dim != one.axes.rend(); ++dim) {
      if (one.real && inverse && *dim == inner_dim)
        values = with_rows(values, std::exchange(shape[inner_dim], length), length);
      values = direct_sums(values, shape, *dim, inverse);
    }
    if (one.action > Action::inverse) {
      const Values factors = step.factor ? runner.values(*step.factor) : Values();
      for (Index i = 0; i < std::ssize(values); i++) {
        double square = 0;
        for (int d = 1; d < dims; d++) square += step.waves[d].squared(index_at(whole(shape), i)[d]);
        values[i] *= step.factor ? factors[i] : square > 0 ? -1 / square : 0;
      }
      values = direct_sums(values, shape, one.axes[0], true);
    }
    for (auto& value : values) value = (one.real && inverse ? value.real() : value) * step.scale;
    return one.real && !inverse ? with_rows(values, length, length / 2 + 1) : values;
  }

  static void expect_close(const Values& found, const Values& wanted, Scalar precision) {
    double error = 0;
    double size = 0;
    for (std::size_t i = 0; i < wanted.size(); i++) {
      error += std::norm(found[i] - wanted[i]);
      size += std::norm(wanted[i]);
    }
    EXPECT_LT(std::sqrt(error / size), precision == Scalar::float32 ? 4e-7 : 3e-15);
  }

  // Nothing but the target's own elements may change.
  static void check_shape(const Case& one, const ItemShape& shape, Values& wanted) {
    StepRunner runner;
    const Transform step = step_of(one, shape.precision, runner);
    if (wanted.empty()) wanted = expected(one, step, runner);
    const View& target = step.target[0];
    const Values source = values_of(step.source, runner);
    const View buffer = runner.whole_buffer(target);
    Values around = runner.values(buffer);
    SweepPrograms programs;
    runner.run(*make_sweep_work(Lines(step), shape, programs));
    expect_close(values_of(step.target, runner), wanted, shape.precision);
    EXPECT_TRUE(one.in_place || values_of(step.source, runner) == source);
    const Values after = runner.values(buffer);
    for (Index i = 0; i < target.box.count(); i++) {
      const Index at = target.offset / target.element.bytes() +
                       offset_of(target.box, target.strides, index_at(target.box, i));
      around[at] = after[at];
    }
    EXPECT_TRUE(after == around);
  }

  static void check(const Case& one) {
    for (const Scalar precision : {Scalar::float32, Scalar::float64}) {
      StepRunner runner;
      std::vector<ItemShape> shapes = sweep_shapes(Lines(step_of(one, precision, runner)));
      ASSERT_FALSE(shapes.empty()) << ::testing::PrintToString(one.shape);
      Values wanted;
      for (ItemShape& shape : shapes) {
        SCOPED_TRACE(::testing::PrintToString(std::tuple(one.shape, int(one.action), one.real, one.gap,
                                                         int(precision), int(shape.kind), shape.count)));
        check_shape(one, shape, wanted);
        if (&shape != &shapes.front() && shape.kind == ItemShape::Kind::strip) continue;
        shape.fetches = shape.fetches_target = true;
        shape.streams = shape.kind != ItemShape::Kind::planes;
        check_shape(one, shape, wanted);
      }
    }
  }

  static std::vector<Index> smooth_lengths(Index first, Index last) {
    std::vector<Index> lengths;
    for (Index length = next_smooth(first); length <= last; length = next_smooth(length + 1))
      lengths.push_back(length);
    return lengths;
  }

  static constexpr std::array directions{Action::forward, Action::inverse};
};

TEST_P(Sweeps, StripsOfEveryRadix) {
  for (const Index length : smooth_lengths(2, 100))
    check({{1, length, 1, 19}, {1}, directions[length % 2], false, length % 3, length % 5 == 0});
  for (const Index length : {144, 256, 420, 512}) check({{1, length, 1, 17}, {1}});
  check({{2, 48, 7, 45}, {1}, Action::inverse, false, 0, true});
}

TEST_P(Sweeps, Filters) {
  for (const Action action : {Action::convolve, Action::poisson}) {
    for (const Index length : {8, 9, 14, 15, 16, 25, 49, 60, 64, 120, 256})
      check({{1, length, 3, 17}, {1}, action, false, length % 2, length % 3 == 0});
    check({{2, 24, 9, 35}, {1}, action});
  }
}

TEST_P(Sweeps, RowsOfEveryRadix) {
  for (const Index length : smooth_lengths(8, 72)) {
    check({{1, 1, 19, length}, {3}, directions[length % 2], false, length % 3, length % 5 == 0});
    check({{1, 1, 17, 2 * length}, {3}, directions[length / 2 % 2], true, length % 3});
  }
  check({{1, 1, 16, 1024}, {3}});
}

TEST_P(Sweeps, Planes) {
  for (const Action action : directions) {
    for (const bool real : {true, false}) {
      for (const Index rows : {2, 4, 7, 8, 12, 20, 24, 45, 64})
        check({{1, 2, rows, 36}, {3, 2}, action, real, rows % 3});
      check({{1, 1, 160, 96}, {3, 2}, action, real, 0, !real});
      check({{1, 12, 3, 32}, {3, 1}, action, real, 1});
    }
  }
}

TEST_P(Sweeps, ManyNarrowPlanes) {
  for (const Action action : directions) {
    for (const bool real : {true, false}) {
      for (const Index row : {2, 4, 6, 16})
        check({{1, 19, 10, row}, {3, 2}, action, real, 0, !real && row == 6});
      check({{2, 13, 6, 24}, {3, 2}, action, real, 1});
      check({{1, 16, 144, 4}, {3, 2}, action, real});
    }
  }
}

TEST_P(Sweeps, PiecesWithTheirOwnStrides) {
  for (const Action action : directions) {
    for (const Index gap : {0, 1}) {
      check({{2, 24, 3, 20}, {1}, action, false, gap, false, true});
      check({{1, 3, 24, 32}, {3, 2}, action, true, gap, false, true});
      check({{1, 19, 12, 16}, {3, 2}, action, true, gap, false, true});
    }
  }
}

TEST_P(Sweeps, ARaceIsWonByTheLowestTimeAndRunOnce) {
  StepRunner runner;
  const Transform step = step_of({{1, 64, 20, 40}, {1}}, Scalar::float32, runner);
  NativeCandidates candidates;
  std::set<Index> counts;
  for (const auto& work : candidates.all(step)) counts.insert(work->item_count());
  ASSERT_GT(counts.size(), 1U);
  const auto prefers_many = [](Work& work) { return 1 / static_cast<double>(work.item_count()); };
  const auto prefers_few = [](Work& work) { return static_cast<double>(work.item_count()); };
  EXPECT_EQ(candidates.fastest(step, prefers_many)->item_count(), *counts.rbegin());
  EXPECT_EQ(candidates.fastest(step, prefers_few)->item_count(), *counts.rbegin());
  EXPECT_EQ(NativeCandidates().fastest(step, prefers_few)->item_count(), *counts.begin());
}

TEST_P(Sweeps, MeasuredPlanningGivesTheSameValues) {
  const Case one{{1, 16, 24, 32}, {3, 2}, Action::forward, true};
  StepRunner runner;
  const Transform step = step_of(one, Scalar::float32, runner);
  runner.run(step, {.planning = Planning::measure, .threads = 2});
  expect_close(runner.values(step.target[0]), expected(one, step, runner), step.precision);
}

TEST_P(Sweeps, ABatchGoesMemberByMemberUnlessMembersWouldMeet) {
  const Coord shape{3, 16, 6, 16};
  StepRunner runner;
  const Transform planes = step_of({shape, {3, 2}}, Scalar::float32, runner);
  Transform lines{Action::forward, Engine::native, Scalar::float32,
                  {{1, shape[1]}}, planes.target,  planes.target};
  const Values wanted = direct_sums(expected({shape, {3, 2}}, planes, runner), shape, 1, false);
  ASSERT_TRUE(runner.run_combined({planes, lines}));
  expect_close(runner.values(lines.target[0]), wanted, Scalar::float32);

  lines.target = planes.source;
  lines.target[0].strides = {shape[2] * shape[3], shape[0] * shape[2] * shape[3], shape[3], 1};
  EXPECT_FALSE(runner.run_combined({planes, lines}));
}

INSTANTIATE_TEST_SUITE_P(Simd, Sweeps, ::testing::Values("portable", "avx2", "avx512", "neon"),
                         [](const auto& test) { return std::string(test.param); });

}  // namespace
}  // namespace fftbench::testing
