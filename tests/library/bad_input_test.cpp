// Each mistake, made on the last rank alone, must give every rank the same error, and leave the plan usable.
#include "library/wave.h"

namespace {

bool is_last() { return rank_in() == world_size() - 1; }

void expect_refusal(int status, const std::string& words, int code = 2) {
  EXPECT_EQ(status, code) << words;
  std::string first = fftbench_last_error();
  EXPECT_NE(first.find(words), std::string::npos) << first;
  first.resize(2048);
  MPI_Bcast(first.data(), 2048, MPI_CHAR, 0, MPI_COMM_WORLD);
  EXPECT_STREQ(first.c_str(), fftbench_last_error());
}

int create(const char* config) {
  fftbench_plan* plan = nullptr;
  const int status = fftbench_plan_create(MPI_COMM_WORLD, is_last() ? config : cube(8).c_str(), &plan);
  EXPECT_EQ(plan, nullptr);
  return status;
}

TEST(BadInput, Configs) {
  expect_refusal(create(nullptr), "null pointer");
  expect_refusal(create("{"), "not valid JSON");
  expect_refusal(create("{}"), "\"shape\" is missing");
  expect_refusal(create(R"({"shap": [8]})"), "Did you mean \"shape\"");
  expect_refusal(create(R"({"shape": [8], "sweep": {"batch": [1, 2]}})"), "sweep");
  expect_refusal(create(R"({"shape": [8], "axes": [2]})"), "axes");
  expect_refusal(create(R"({"shape": [8], "workload": "convolve", "kernel_shape": [9]})"), "kernel_shape");
  if (world_size() > 1) expect_refusal(create(cube(9).c_str()), "shape is [8,8,8] on rank 0, but [9,9,9]");
  fftbench_plan* plan = nullptr;
  expect_refusal(fftbench_plan_create(MPI_COMM_WORLD, cube(8).c_str(), is_last() ? nullptr : &plan), "null");
  expect_refusal(fftbench_plan_create(MPI_COMM_WORLD, cube(8, R"(, "pdims": [7, 7])").c_str(), &plan),
                 "pdims");
  expect_refusal(fftbench_plan_create(MPI_COMM_NULL, cube(8).c_str(), &plan), "communicator");
  EXPECT_THROW(fftbench::Plan(MPI_COMM_WORLD, "[]"), fftbench::Error);
}

TEST(BadInput, Boxes) {
  const auto with_last_box = [](int64_t shift, int64_t growth) {
    const int64_t rows = 8 / world_size();
    const std::array<int64_t, 3> start{rank_in() * rows + (is_last() ? shift : 0), 0, 0};
    const std::array<int64_t, 3> count{rows + (is_last() ? growth : 0), 8, 8};
    fftbench_plan* plan = nullptr;
    return fftbench_plan_create_boxes(MPI_COMM_WORLD, cube(8).c_str(), start.data(), count.data(), &plan);
  };
  if (world_size() > 1) expect_refusal(with_last_box(-1, 1), "overlap");
  expect_refusal(with_last_box(0, -1), "leave out 64 points");
  expect_refusal(with_last_box(0, 1), "doesn't lie within");
  expect_refusal(with_last_box(0, -20), "doesn't lie within");
}

TEST(BadInput, Blocks) {
  const Wave wave(MPI_COMM_WORLD, 8);
  const auto with_last_output = [&](const auto& spoil) {
    fftbench::Block output = wave.plan.output_block();
    if (is_last()) spoil(output);
    fftbench_plan* plan = nullptr;
    return fftbench_plan_create_blocks(MPI_COMM_WORLD, cube(8).c_str(), nullptr, &output, &plan);
  };
  expect_refusal(with_last_output([](auto& block) { block.stride[3] = -1; }), "not positive");
  expect_refusal(with_last_output([](auto& block) { block.stride[2] = 2; }), "in one place");
  expect_refusal(with_last_output([](auto& block) { block.count[0] = 2; }), "the whole batch");
  expect_refusal(with_last_output([](auto& block) { block.count[3] = 4; }), "leave out");
  expect_refusal(fftbench_query(cube(8).c_str(), 4, 0, nullptr, nullptr, nullptr), "pdims is missing");
  expect_refusal(fftbench_query(cube(8).c_str(), 4, 4, nullptr, nullptr, nullptr), "no rank 4");
}

TEST(BadInput, Precisions) {
  fftbench::Plan plan(MPI_COMM_WORLD, R"({"shape": [8, 8, 8]})");
  std::vector<double> wide(1024, 1);
  std::vector<float> field(1024, 1);
  std::vector<float> spectrum(1024);
  expect_refusal(is_last() ? fftbench_forward(plan.get(), wide.data(), spectrum.data())
                           : fftbench_forward(plan.get(), field.data(), spectrum.data()),
                 "holds float64, but the plan's precision is float32");
  EXPECT_THROW(plan.forward(field.data(), wide.data()), fftbench::Error);
  plan.forward(field.data(), spectrum.data());
  EXPECT_EQ(spectrum[0], rank_in() == 0 ? 512 : 0);
}

TEST(BadInput, Calls) {
  Wave wave(MPI_COMM_WORLD, 8);
  fftbench_plan* plan = wave.plan.get();
  auto* field = reinterpret_cast<char*>(wave.field.data());
  void* spectrum = wave.spectrum.data();
  expect_refusal(fftbench_forward(plan, is_last() ? nullptr : field, spectrum), "null pointer");
  expect_refusal(fftbench_forward(plan, field + (is_last() ? 1 : 0), spectrum), "not aligned");
  expect_refusal(fftbench_forward(plan, is_last() ? spectrum : field, spectrum), "overlap");
  expect_refusal(fftbench_apply(plan, field, spectrum), "has no apply");
  expect_refusal(fftbench_set_kernel(plan, field), "only the workloads convolve and multiply");
  if (world_size() > 1) {
    expect_refusal(
        is_last() ? fftbench_inverse(plan, spectrum, field) : fftbench_forward(plan, field, spectrum),
        "different functions");
    fftbench::Call call{.tag = is_last() ? 1 : 2};
    expect_refusal(fftbench_execute(plan, FFTBENCH_FORWARD, field, spectrum, &call), "different tags");
    call = {.adjoint = is_last() ? 1 : 0};
    expect_refusal(fftbench_execute(plan, FFTBENCH_FORWARD, field, spectrum, &call), "different functions");
  }
  std::vector<char> workspace(wave.plan.workspace_bytes() + 4);
  expect_refusal(fftbench_set_workspace(plan, workspace.data() + (is_last() ? 4 : 0)), "misaligned");
  expect_refusal(fftbench_set_workspace(plan, is_last() ? nullptr : workspace.data()), "null pointer");
  expect_refusal(fftbench_free(plan, is_last() ? field : nullptr), "fftbench_alloc didn't give");
  void* memory = nullptr;
  expect_refusal(fftbench_alloc(plan, 8, is_last() ? nullptr : &memory), "null pointer");
  expect_refusal(fftbench_alloc(plan, is_last() ? SIZE_MAX : 8, &memory), "doesn't fit", 3);
  expect_refusal(fftbench_forward(nullptr, field, spectrum), "the plan is a null pointer");
  EXPECT_LT(wave.error(), tolerance);

  const fftbench::Plan convolution(MPI_COMM_WORLD, cube(8, R"(, "workload": "convolve")"));
  expect_refusal(fftbench_apply(convolution.get(), field, spectrum), "no kernel yet");
}

}  // namespace
