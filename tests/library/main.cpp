#include <gtest/gtest.h>

#include <fftbench/fftbench.hpp>

// What can only be tried before MPI starts and after it has ended is here.
int main(int argc, char** argv) {
  fftbench_plan* early = nullptr;
  if (fftbench_plan_create(MPI_COMM_WORLD, R"({"shape": [4]})", &early) != 2) return 1;
  const auto foretold = fftbench::Plan::query(R"({"shape": [10, 8, 8], "pdims": [4, 1]})", 4, 2);
  if (foretold.input.start[1] != 6 || foretold.output.bytes != 2 * 8 * 5 * 8UL) return 1;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();

  fftbench::Plan late(MPI_COMM_WORLD, R"({"shape": [8, 8, 8]})");
  void* field = late.alloc(late.input_block().bytes);
  void* spectrum = late.alloc(late.output_block().bytes);
  late.forward(field, spectrum);
  MPI_Finalize();
  return fftbench_forward(late.get(), field, spectrum) == 2 ? status : 1;
}
