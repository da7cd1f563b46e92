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

// Whether it is one of the latter, which can be written only once.
bool is_stream(const std::string& path);

class ResultFile {
 public:
  // With `resume` it keeps the cases of an existing file, and refuses one that holds no results of ours.
  ResultFile(std::string path, bool resume);

  // The status of a kept case; each is matched once. One that was skipped or ended in an error is dropped
  // instead, to be run again.
  std::optional<Status> earlier_status(const Config& requested, int ranks);

  void set_environment(const Json& environment);
  void add(const CaseResult& result);

  // These write the file; a stream is written only by the first of the last two.
  void begin(const Config& requested, int ranks);
  void finish();
  void abandon(const std::string& reason);

 private:
  struct Earlier {
    std::size_t index = 0;
    std::optional<Status> verdict;
  };

  void keep_earlier(const Json& document);
  void write(bool complete, const std::string& interruption) const;

  std::string path_;
  bool closed_ = false;
  // Each part is kept as text, since a long sweep writes it many times.
  std::string environment_ = "{}";
  std::string in_progress_ = "null";
  std::vector<std::string> earlier_environments_;
  std::vector<std::string> cases_;               // Empty where one was dropped.
  std::multimap<std::string, Earlier> earlier_;  // By what was requested and the ranks.
};

}  // namespace fftbench
