/* fftbench's distributed FFT as a C library. docs/library.md is its manual.
 *
 * A function returns 0, or 2 for bad input, or 3 if this machine can't do it; fftbench_last_error then says
 * why. All are collective, and return the same on every rank, but for those marked local. */
#ifndef FFTBENCH_FFTBENCH_H
#define FFTBENCH_FFTBENCH_H

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* NOLINTBEGIN(readability-identifier-naming) */
typedef struct fftbench_plan fftbench_plan;

/* This rank's part of an array. Index 0 is the batch, 1 to 3 are the axes. Strides count elements. The array
 * needs `bytes`, which may be more than its elements take. */
typedef struct {
  int64_t start[4], count[4], stride[4];
  size_t bytes;
} fftbench_block;
/* NOLINTEND(readability-identifier-naming) */

/* `config_json` is a config as the command reads it. The second takes the caller's own split of the field. */
int fftbench_plan_create(MPI_Comm comm, const char* config_json, fftbench_plan** plan);
int fftbench_plan_create_boxes(MPI_Comm comm, const char* config_json, const int64_t start[3],
                               const int64_t count[3], fftbench_plan** plan);
int fftbench_plan_destroy(fftbench_plan* plan);

/* Local. JSON with every auto resolved, which lasts as long as the plan. */
const char* fftbench_plan_config(const fftbench_plan* plan);

/* Local. */
int fftbench_input_block(const fftbench_plan* plan, fftbench_block* block);
int fftbench_output_block(const fftbench_plan* plan, fftbench_block* block);
int fftbench_kernel_block(const fftbench_plan* plan, fftbench_block* block);
int fftbench_workspace_bytes(const fftbench_plan* plan, size_t* bytes);

/* Optional. It is aligned to 16 bytes, and plans that never run at once may share it. */
int fftbench_set_workspace(fftbench_plan* plan, void* workspace);

/* Optional and local. Results are then ready in the order of that stream, and calls don't wait for them. */
int fftbench_set_stream(fftbench_plan* plan, void* cuda_stream);

/* Memory that the node's ranks can reach, which is fastest. It serves any plan on the same communicator, and
 * lasts while one of them does. */
int fftbench_alloc(fftbench_plan* plan, size_t bytes, void** memory);
int fftbench_free(fftbench_plan* plan, void* memory);

/* For the workload fft. The inverse may overwrite the spectrum. */
int fftbench_forward(fftbench_plan* plan, const void* field, void* spectrum);
int fftbench_inverse(fftbench_plan* plan, void* spectrum, void* field);

/* For the other workloads. A convolution needs its kernel first. */
int fftbench_set_kernel(fftbench_plan* plan, const void* kernel);
int fftbench_apply(fftbench_plan* plan, const void* in, void* out);

/* Local. The first is that of this thread. */
const char* fftbench_last_error(void);
const char* fftbench_version(void);

/* For the Fortran module: the config's lists are in Fortran's order. `start` and `count` may both be null. */
int fftbench_plan_create_fortran(MPI_Fint comm, const char* config_json, const int64_t start[3],
                                 const int64_t count[3], fftbench_plan** plan);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
