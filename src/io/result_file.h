// The result JSON on disk. The file is replaced atomically, so it is valid whenever the job ends.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/case_result.h"

namespace fftbench {

// Throws if `path` can't be written: InputError if it is a folder or lies in none, else MachineError.
void check_writable(const std::string& path);

// Replaces the file in one step, or throws and leaves it as it was. A link is followed; a device or a pipe is
// simply written to, and "-" is standard output.
void write_atomically(const std::string& path, const std::string& text);

class ResultFile {
 public:
  // With `resume` it keeps the cases of an existing file, and refuses one that holds no results of ours.
  ResultFile(std::string path, const Json& environment, bool resume);

  // The status of a case that was kept, unless it was skipped or ended in an error.
  std::optional<Status> earlier_status(const Config& requested, int ranks);

  void begin(const Config& requested, int ranks);
  void add(const CaseResult& result);
  void finish();

 private:
  struct Earlier {
    std::size_t index = 0;
    Status status = Status::error;
  };

  void read_earlier();
  std::string text(const std::string& in_progress, bool complete) const;

  std::string path_;
  bool stream_ = false;  // It can be written only once, at the end.
  std::string environment_;
  std::vector<std::string> earlier_environments_;
  std::vector<std::string> cases_;
  std::multimap<std::string, Earlier> earlier_;  // By what was requested and the ranks, until claimed.
};

}  // namespace fftbench
