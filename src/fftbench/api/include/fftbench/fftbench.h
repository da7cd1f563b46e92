/* fftbench's distributed FFT as a C library. docs/library.md is its manual, and docs/reference.md lists all.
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
 * needs `bytes`, which in place or with strides "any" may be more than its elements take. */
typedef struct {
  int64_t start[4], count[4], stride[4];
  size_t bytes;
} fftbench_block;

typedef enum { FFTBENCH_FORWARD, FFTBENCH_INVERSE, FFTBENCH_APPLY, FFTBENCH_SET_KERNEL } fftbench_operation;

/* All that may differ from call to call. Zeros give the plain call. */
typedef struct {
  void* workspace;
  void* cuda_stream;
  int adjoint; /* Of that operation, for the real inner product of the arrays as they are stored. */
  int64_t tag; /* Ranks that pass different tags get an error, not each other's data. */
} fftbench_call;
/* NOLINTEND(readability-identifier-naming) */

/* `config_json` is a config as the command reads it. The second takes the caller's own split of the field,
 * and the third its boxes and strides at either end: NULL leaves that end to the plan, and `bytes` is
 * ignored. */
int fftbench_plan_create(MPI_Comm comm, const char* config_json, fftbench_plan** plan);
int fftbench_plan_create_boxes(MPI_Comm comm, const char* config_json, const int64_t start[3],
                               const int64_t count[3], fftbench_plan** plan);
int fftbench_plan_create_blocks(MPI_Comm comm, const char* config_json, const fftbench_block* input,
                                const fftbench_block* output, fftbench_plan** plan);
int fftbench_plan_destroy(fftbench_plan* plan);

/* Local, and works before MPI_Init: the blocks that this rank of that many would get, and a bound on any
 * rank's workspace. `pdims` must be given. Any of the three results may be NULL. */
int fftbench_query(const char* config_json, int ranks, int rank, fftbench_block* input,
                   fftbench_block* output, size_t* workspace_bytes);

/* Local, and they last as long as the plan: JSON with every auto resolved; a line for each warning. */
const char* fftbench_plan_config(const fftbench_plan* plan);
const char* fftbench_plan_warnings(const fftbench_plan* plan);

/* Local. */
int fftbench_input_block(const fftbench_plan* plan, fftbench_block* block);
int fftbench_output_block(const fftbench_plan* plan, fftbench_block* block);
int fftbench_kernel_block(const fftbench_plan* plan, fftbench_block* block);
int fftbench_workspace_bytes(const fftbench_plan* plan, size_t* bytes);

/* Local. Each gives a value for each index of this rank's block along an axis, which is 1 to 3 as in a block.
 * Coordinates are those of the input. The other two are of the spectrum, which for multiply is the kernel.
 * The product of a bin's three weights is how many bins of the whole spectrum it stands for. */
int fftbench_coordinates(const fftbench_plan* plan, int axis, double* x);
int fftbench_wavenumbers(const fftbench_plan* plan, int axis, double* k);
int fftbench_weights(const fftbench_plan* plan, int axis, double* weights);

/* Optional, for calls that bring none. It is aligned to 16 bytes, and plans that never run at once may share
 * it. */
int fftbench_set_workspace(fftbench_plan* plan, void* workspace);

/* Optional and local, for calls that bring none. With a stream, results are ready in its order, and calls
 * don't wait for them. */
int fftbench_set_stream(fftbench_plan* plan, void* cuda_stream);

/* Memory that the node's ranks can reach, which is fastest. It serves any plan on the same communicator, and
 * lasts while one of them does. */
int fftbench_alloc(fftbench_plan* plan, size_t bytes, void** memory);
int fftbench_free(fftbench_plan* plan, void* memory);

/* An array is the address of the element at its block's `start`. `call` may be NULL. */
int fftbench_execute(fftbench_plan* plan, fftbench_operation operation, const void* in, void* out,
                     const fftbench_call* call);

/* For the workload fft. The inverse keeps the spectrum, unless the config has overwrite_input. */
int fftbench_forward(fftbench_plan* plan, const void* field, void* spectrum);
int fftbench_inverse(fftbench_plan* plan, void* spectrum, void* field);

/* For the other workloads. Convolve and multiply need their kernel first. */
int fftbench_set_kernel(fftbench_plan* plan, const void* kernel);
int fftbench_apply(fftbench_plan* plan, const void* in, void* out);

/* Local. The first is that of this thread. */
const char* fftbench_last_error(void);
const char* fftbench_version(void);

/* What the last five collective functions become where the compiler knows the arrays' types. Each has the
 * bytes of its real numbers, or 0 if they are unknown. */
int fftbench_execute_typed(fftbench_plan* plan, fftbench_operation operation, const void* in,
                           int in_precision, void* out, int out_precision, const fftbench_call* call);

/* For the Fortran module: the config's lists are in Fortran's order. `start` and `count` may both be null. */
int fftbench_plan_create_fortran(MPI_Fint comm, const char* config_json, const int64_t start[3],
                                 const int64_t count[3], fftbench_plan** plan);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#include <fftbench/typed.h>

#endif
