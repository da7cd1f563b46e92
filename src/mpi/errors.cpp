#include "mpi/errors.h"

#include <fmt/core.h>
#include <mpi.h>

#include <array>
#include <cstdio>
#include <new>

namespace fftbench {

void check_mpi(int status, const char* step) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw MachineError(
      fmt::format("MPI failed in {}: {}; check the MPI installation and the network", step, text.data()));
}

Error as_error(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception)) return *error;
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) {
    return {ExitCode::machine, "out of host memory; use a smaller shape or more nodes"};
  }
  return {ExitCode::machine, exception.what()};
}

void flush_standard_output() {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return;
  throw MachineError("standard output can't be written; check the disk that it goes to");
}

void print_error(const std::string& message) {
  std::fputs(fmt::format("error: {}\n", message).c_str(), stderr);
}

}  // namespace fftbench
