// What `compare` reads from result files: each case's request, status and samples, and the environment.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "bench/result/judgement.h"
#include "cli/compare/change.h"

namespace fftbench {

// JSON values as text, by dotted key. Equal values have equal text, and nulls are left out.
using Settings = std::map<std::string, std::string>;

// One case of one job, or one step of accept.
struct CaseRun {
  Settings requested;  // With "ranks".
  Settings resolved;   // The config, and how the ranks were placed.
  std::string status;
  std::string reason;
  std::map<std::string, JobSamples> samples;  // By direction.
  std::optional<Finding> doubt;               // Of a step of accept that was inconclusive.
  bool is_accepts_choice = false;             // Another budget would have chosen other cases.

  bool failed() const { return status == "failed" || status == "error"; }
  bool ran() const { return status == "passed" || status == "unvalidated" || status == "inconclusive"; }
};

struct ResultSet {
  std::vector<CaseRun> runs;
  std::vector<Settings> environments;  // One per file.
  std::vector<std::string> warnings;
};

// Reads files, and every *.json in and below folders. Throws InputError, naming the file, for one that is
// damaged or foreign; in a folder, sound JSON that holds no results only gets a warning, and none in a
// study's. Of a folder of accept it reads the steps' verdicts and the timed sizes.
ResultSet read_results(const std::vector<std::string>& paths);

}  // namespace fftbench
