#include "cli/early_gpu.h"

#include <filesystem>

#include "bench/config/config.h"
#include "bench/job/launcher.h"
#include "cuda/gpu.h"
#include "support/error.h"

namespace fftbench {
namespace {

// SLURM's comes last: under mpirun in a SLURM job it is that of the daemon.
std::optional<int> local_rank() {
  return number_in({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
                    "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"});
}

bool may_use_gpu(const Options& options) {
  std::error_code absent;
  if (options.config && !std::filesystem::is_regular_file(*options.config, absent))
    return true;  // A pipe reads once.
  try {
    return std::ranges::any_of(
        load_cases(options.config, options.overrides, {Request{.shape = {1, 1, 1}}}).cases,
        [](const Config& config) { return config.request.device != DeviceKind::cpu; });
  } catch (const Error&) {
    return true;  // The command says what is wrong, once the ranks can agree on it.
  }
}

}  // namespace

void select_gpu_early(const Options& options) {
  if (const std::optional<int> rank = local_rank(); rank && *rank >= 0 && may_use_gpu(options))
    select_gpu(rank);
}

}  // namespace fftbench
