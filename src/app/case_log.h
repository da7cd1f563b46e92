// A job's result file, written by its first rank. Every call is collective, and throws on every rank.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "io/case_result.h"
#include "support/immovable.h"

namespace fftbench {

class Job;
class ResultFile;

class CaseLog : Immovable {
 public:
  // Finds out at once whether the path can be written. "-" is standard output, and no path writes nothing.
  CaseLog(const std::optional<std::string>& path, Job& job, bool resume = false);
  ~CaseLog();

  // With `resume`: what became of this case on as many ranks, if the file already has its verdict.
  std::optional<Status> earlier_status(const Config& requested);

  // Writes the file, with every case added so far, and this one named as in progress.
  void begin(const Config& requested);

  // The next `begin` or `finish` writes it.
  void add(const CaseResult& result);

  void finish();

 private:
  void with_file(const std::function<void(ResultFile&)>& work);
  void abandon(const std::string& reason);

  Job& job_;
  std::unique_ptr<ResultFile> file_;  // On the first rank only.
  std::mutex mutex_;                  // The watchdog's thread writes the file when the job ends abruptly.
  bool begun_ = false;
};

}  // namespace fftbench
