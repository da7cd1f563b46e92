/* What the library has for the Fortran module alone. Lists in a config are in Fortran's order, and blocks in
 * C's. */
#pragma once

#include <fftbench/fftbench.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* NOLINTBEGIN(readability-identifier-naming) */
/* A Fortran array, apart from the descriptors of any one compiler. The last extent of an assumed size is -1.
 */
typedef struct {
  void* data;
  int precision; /* As for fftbench_execute_typed. */
  int64_t element_bytes;
  int rank;
  int64_t extent[15], stride_bytes[15];
  int is_pointer; /* A c_ptr. Compilers differ in whether `data` is then its address or its value. */
} fftbench_array;
/* NOLINTEND(readability-identifier-naming) */

int fftbench_plan_create_blocks_fortran(MPI_Fint comm, const char* config_json, const fftbench_block* input,
                                        const fftbench_block* output, fftbench_plan** plan);
int fftbench_query_fortran(const char* config_json, int ranks, int rank, fftbench_block* input,
                           fftbench_block* output, size_t* workspace_bytes);
int fftbench_execute_fortran(fftbench_plan* plan, fftbench_operation operation, const fftbench_array* in,
                             const fftbench_array* out, const fftbench_call* call);
int fftbench_set_workspace_fortran(fftbench_plan* plan, const fftbench_array* workspace);

/* The quantities 0, 1 and 2 are coordinates, wave numbers and weights. */
int fftbench_axis_values_fortran(const fftbench_plan* plan, int quantity, int axis, double* values,
                                 int64_t size);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
