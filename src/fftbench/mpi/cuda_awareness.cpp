// Each MPI has its own way to say whether it takes device pointers.
#include <mpi.h>

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include "mpi/transports.h"
#include "system/node_resources.h"

namespace fftbench {
namespace {

// For a control variable of the type bool. One that doesn't exist isn't off.
[[maybe_unused]] bool is_switched_off(const char* variable) {
  // Open MPI 4 makes the level that is asked for here the whole program's.
  int thread_level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&thread_level);
  if (MPI_T_init_thread(thread_level, &thread_level) != MPI_SUCCESS) return false;
  int index = 0;
  int count = 0;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  std::int64_t value = 0;  // Room for whichever type stands for bool.
  const bool is_read = MPI_T_cvar_get_index(variable, &index) == MPI_SUCCESS &&
                       MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) == MPI_SUCCESS &&
                       MPI_T_cvar_read(handle, &value) == MPI_SUCCESS;
  if (handle != MPI_T_CVAR_HANDLE_NULL) MPI_T_cvar_handle_free(&handle);
  MPI_T_finalize();
  return is_read && value == 0;
}

}  // namespace

// Cray's MPICH has the macros of MPICH too, but a switch of its own. MPICH 3.4 fails an assertion in
// MPIX_Query_cuda_support, and in Open MPI 4 that function tells only how it was built.
bool mpi_is_cuda_aware() {
#if defined(CRAY_MPICH_VERSION)
  return environment_text("MPICH_GPU_SUPPORT_ENABLED") == "1";
#elif defined(MPIX_GPU_SUPPORT_CUDA)
  int supported = 0;
  return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported) == MPI_SUCCESS && supported != 0;
#elif defined(MPIX_CUDA_AWARE_SUPPORT)
  return MPIX_Query_cuda_support() == 1 && !is_switched_off("opal_cuda_support");
#else
  return false;
#endif
}

}  // namespace fftbench
