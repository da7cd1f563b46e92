/* The Fortran module's functions that take arrays. Descriptors belong to the Fortran compiler, and so does
 * this file. */
#include FFTBENCH_FORTRAN_BINDING

#include "fortran.h"

static int precision_of(const CFI_cdesc_t* array) {
  const CFI_type_t type = array->type;
  if (type == CFI_type_float || type == CFI_type_float_Complex) return 4;
  if (type == CFI_type_double || type == CFI_type_double_Complex) return 8;
  return type == CFI_type_long_double || type == CFI_type_long_double_Complex ? 16 : 0;
}

static fftbench_array plain(const CFI_cdesc_t* array) {
  fftbench_array result = {
      array->base_addr, precision_of(array), (int64_t)array->elem_len, array->rank, {0}, {0}, 0};
  for (int d = 0; d < array->rank; d++) {
    result.extent[d] = array->dim[d].extent;
    result.stride_bytes[d] = array->dim[d].sm;
  }
  result.is_pointer = array->rank == 0 && array->elem_len == sizeof(void*) &&
                      (array->type == CFI_type_cptr || array->type == CFI_type_struct);
  return result;
}

int fftbench_fortran_execute(fftbench_plan** plan, int operation, const CFI_cdesc_t* in,
                             const CFI_cdesc_t* out, const fftbench_call* call) {
  const fftbench_array arrays[2] = {plain(in), plain(out)};
  return fftbench_execute_fortran(*plan, (fftbench_operation)operation, &arrays[0], &arrays[1], call);
}

int fftbench_fortran_forward(fftbench_plan** plan, const CFI_cdesc_t* field, const CFI_cdesc_t* spectrum) {
  return fftbench_fortran_execute(plan, FFTBENCH_FORWARD, field, spectrum, NULL);
}

int fftbench_fortran_inverse(fftbench_plan** plan, const CFI_cdesc_t* spectrum, const CFI_cdesc_t* field) {
  return fftbench_fortran_execute(plan, FFTBENCH_INVERSE, spectrum, field, NULL);
}

int fftbench_fortran_apply(fftbench_plan** plan, const CFI_cdesc_t* in, const CFI_cdesc_t* out) {
  return fftbench_fortran_execute(plan, FFTBENCH_APPLY, in, out, NULL);
}

int fftbench_fortran_set_kernel(fftbench_plan** plan, const CFI_cdesc_t* kernel) {
  return fftbench_fortran_execute(plan, FFTBENCH_SET_KERNEL, kernel, kernel, NULL);
}

int fftbench_fortran_set_workspace(fftbench_plan** plan, const CFI_cdesc_t* workspace) {
  const fftbench_array array = plain(workspace);
  return fftbench_set_workspace_fortran(*plan, &array);
}
