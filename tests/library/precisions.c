/* Prints the status of a float32 plan's calls on arrays of each type. */
#include <fftbench/fftbench.h>
#include <stdio.h>

static float narrow[4][4][4];
static double wide[4][4][4];
static float _Complex bins[48];
static double _Complex wide_bins[48];

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  fftbench_plan* plan = NULL;
  fftbench_plan_create(MPI_COMM_WORLD, "{\"shape\": [4, 4, 4]}", &plan);
  printf("%d\n", fftbench_forward(plan, narrow, bins));
  printf("%d\n", fftbench_forward(plan, &narrow[0][0][0], (float*)bins));
  printf("%d\n", fftbench_forward(plan, (void*)narrow, (void*)wide_bins));
  printf("%d\n", fftbench_forward(plan, wide, bins));
  printf("%d\n", fftbench_forward(plan, wide[0], bins));
  printf("%d\n", fftbench_inverse(plan, bins, &wide[0][0][0]));
  printf("%d\n", fftbench_execute(plan, FFTBENCH_FORWARD, narrow, wide_bins, &(fftbench_call){0, 0, 0, 1}));
  fftbench_plan_destroy(plan);
  return MPI_Finalize();
}
