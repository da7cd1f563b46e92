#include "bench/input/case_data.h"

#include "io/support.h"

namespace fftbench {
namespace {

CaseData describe(const std::vector<std::string>& settings) {
  CaseData data = describe_case(load_cases({}, settings).cases.at(0));
  refuse_combination(data.config.request, data.problem);
  return data;
}

TEST(CaseData, WrittenAxesLieWhereTheGridSplitsThem) {
  const Problem cube = describe({"shape=[4,6,8]", "batch=2"}).problem;
  EXPECT_EQ(cube.shape, (Coord{2, 4, 6, 8}));
  EXPECT_EQ(cube.axes, (std::vector{1, 2, 3}));
  const CaseData plane = describe({"shape=[4,6]"});
  EXPECT_EQ(plane.problem.shape, (Coord{1, 4, 1, 6}));
  EXPECT_EQ(plane.problem.axes, (std::vector{1, 3}));
  EXPECT_EQ(written_index({0, 3, 0, 5}, plane.config.request), (std::vector<Index>{3, 5}));
  const CaseData lines = describe({"shape=[5]", "batch=3"});
  EXPECT_EQ(lines.problem.shape, (Coord{3, 1, 1, 5}));
  EXPECT_EQ(written_index({2, 0, 0, 4}, lines.config.request), (std::vector<Index>{2, 4}));
}

TEST(CaseData, TheLastListedAxisIsHalved) {
  const CaseData data = describe({"shape=[4,6,8]", "axes=[-1,0]"});
  EXPECT_EQ(data.config.request.axes, (std::vector{2, 0}));
  EXPECT_EQ(output_shape(data.problem), (Coord{1, 3, 6, 8}));
}

TEST(CaseData, TheRandomKernelSpansTheAxes) {
  const Problem problem =
      describe({"shape=[4,6,8]", "batch=2", "axes=[0,2]", "workload=convolve", "convolution=linear"}).problem;
  EXPECT_EQ(problem.kernel_shape, (Coord{1, 4, 1, 8}));
  EXPECT_EQ(output_shape(problem), (Coord{2, 7, 6, 15}));
}

TEST(CaseData, HalosFollowTheWrittenAxes) {
  const Problem problem =
      describe({"shape=[4,6]", "workload=halo", "halo={width:[1,9],periodic:[false,true]}"}).problem;
  EXPECT_EQ(problem.halo_width, (Coord{0, 1, 0, 9}));
  EXPECT_EQ(problem.halo_periodic, (std::array{false, false, false, true}));
  EXPECT_EQ(describe({"shape=[4,6,8]", "workload=halo"}).problem.halo_width, (Coord{0, 1, 1, 1}));
}

TEST(CaseData, RefusesWhatMeansNothingOrIsTooLarge) {
  const std::pair<std::vector<std::string>, std::vector<std::string>> cases[] = {
      {{"shape=[4,6]", "axes=[2]"}, {"axis 2", "out of range", "[4, 6]"}},
      {{"shape=[4,6]", "axes=[-3]"}, {"axis -3", "out of range"}},
      {{"shape=[4,6,8]", "axes=[2,-1]"}, {"axes", "repeats axis 2"}},
      {{"shape=[4,6,8]", "engine=[native,vendor]"}, {"engine", "2 entries"}},
      {{"shape=[4,6,8]", "workload=halo", "halo.width=[1,1]"}, {"width", "2 entries"}},
      {{"shape=[4,6,8]", "workload=halo", "axes=[0]"}, {"axes", "halo"}},
      {{"shape=[4,6,8]", "halo.width=1"}, {"halo", "\"fft\""}},
      {{"shape=[4,6,8]", "convolution=linear"}, {"convolution", "\"convolve\""}},
      {{"shape=[4,6,8]", "kernel=k.h5", "workload=poisson"}, {"kernel", "\"convolve\""}},
      {{"shape=[4,6,8]", "workload=transpose", "wire=float16"}, {"wire", "exact"}},
      {{"shape=1073741824^3", "batch=1073741824"}, {"shape", "limit"}},
      {{"shape=65536^3", "workload=convolve", "convolution=linear"}, {"linear", "limit"}},
      {{"shape=4^3", "workload=halo", "halo={width:1073741824,periodic:false}"}, {"halo", "limit"}},
      {{"shape=4^3", "workload=halo", "halo.width=1000"}, {"halo", "wraps", "limit"}},
  };
  for (const auto& refused : cases) expect_refusal([&] { describe(refused.first); }, refused.second);
}

}  // namespace
}  // namespace fftbench
