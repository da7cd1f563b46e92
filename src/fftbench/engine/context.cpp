#include "engine/context.h"

#include "mpi/errors.h"
#include "support/error.h"

namespace fftbench {
namespace {

using Kept = std::weak_ptr<Context>;

int make_attribute_key() {
  const auto forget = [](MPI_Comm /*comm*/, int /*key*/, void* kept, void* /*state*/) -> int {
    delete static_cast<Kept*>(kept);
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &key, nullptr), "a new attribute");
  return key;
}

bool has_left_its_gpus(Context& context) {
  const std::scoped_lock lock(context.mutex);
  return context.job.has_left_its_gpus();
}

}  // namespace

void require_mpi() {
  if (!mpi_is_running()) throw InputError("MPI is not running. Use plans between MPI_Init and MPI_Finalize");
}

std::shared_ptr<Context> Context::of(MPI_Comm comm) {
  require_mpi();
  int is_inter = 0;
  if (comm != MPI_COMM_NULL) MPI_Comm_test_inter(comm, &is_inter);
  if (comm == MPI_COMM_NULL || is_inter != 0)
    throw InputError("the communicator is null, or an intercommunicator");

  static const int key = make_attribute_key();
  static std::mutex attributes;  // On one rank, threads may make plans on one communicator at once.
  int size = 0;
  MPI_Comm_size(comm, &size);
  const auto lock = size == 1 ? std::unique_lock(attributes) : std::unique_lock<std::mutex>();
  Kept* kept = nullptr;
  int found = 0;
  MPI_Comm_get_attr(comm, key, &kept, &found);
  if (found == 0) MPI_Comm_set_attr(comm, key, kept = new Kept);
  std::shared_ptr<Context> context = kept->lock();
  if (!context || has_left_its_gpus(*context)) *kept = context = std::make_shared<Context>(comm);
  return context;
}

}  // namespace fftbench
