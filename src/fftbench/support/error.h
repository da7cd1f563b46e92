// The errors that users see. A message names the cause and the remedy; the type decides the exit code.
#pragma once

#include <stdexcept>
#include <string>

namespace fftbench {

enum class ExitCode { passed = 0, failed = 1, bad_input = 2, machine = 3, inconclusive = 4 };

class Error : public std::runtime_error {
 public:
  Error(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

// The command line, config or input file is wrong.
struct InputError : Error {
  explicit InputError(const std::string& message) : Error(ExitCode::bad_input, message) {}
};

// This machine can't do it: no such device or backend, too little memory, a time-out, an I/O error.
struct MachineError : Error {
  explicit MachineError(const std::string& message) : Error(ExitCode::machine, message) {}
};

// An allocation failed. Unlike a refusal beforehand, that is never a reason to skip something and pass.
struct OutOfMemory : MachineError {
  using MachineError::MachineError;
};

}  // namespace fftbench
