// Keeps the files of an earlier run from passing for this one's, and from being lost. Only one rank has
// these.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/options.h"
#include "config/json.h"
#include "support/error.h"
#include "support/immovable.h"

namespace fftbench {

// Throws InputError if two options name the same file.
void refuse_shared_paths(const Options& options);

// Makes an existing JUnit file, or a new one, say that the command has not finished, and why. Throws
// InputError if the path holds JSON or binary data. Other text that is no XML is kept as NAME.earlier.
void mark_junit(const Options& options, const std::string& reason);

class ClaimedFile;

// While it lives no other job can claim --output, --ranking or --machine-output. What such a file held waits
// as NAME.earlier, and goes only once a command that passes has put a file of the same kind in its place.
class OutputClaim : Immovable {
 public:
  // Throws InputError if another job has one of the files, or if one holds binary data.
  OutputClaim(const Options& options, const Json& environment);
  ~OutputClaim();

  // `reason` is that of an error which has ended the command.
  void conclude(ExitCode code, const std::string& reason = "");

 private:
  std::vector<std::unique_ptr<ClaimedFile>> files_;
};

}  // namespace fftbench
