// What `run` prints: progress and messages on standard error as the cases go by, and the table at the end.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "bench/job/progress_meter.h"
#include "bench/measure/sampler.h"
#include "bench/result/junit.h"
#include "cli/options.h"

namespace fftbench {

class RunReport {
 public:
  // `all` are the config's cases and `pending` those that will run, in order. Only one rank is `audible`.
  RunReport(const Options& options, const std::vector<Config>& all, const std::vector<Config>& pending,
            bool audible);

  void begin(const Config& requested);
  void end(CaseResult result);
  void finish();

  // For a case that an earlier job has run.
  void resume(const Config& requested, Status status);

  // `unfinished` is why the run has not reached its end, or empty.
  void write_junit(const std::string& unfinished) const;

 private:
  std::string label(const Config& requested) const;

  const Options& options_;
  bool audible_;
  bool several_;
  std::vector<std::string> keys_;  // That tell the cases apart.
  std::vector<CaseResult> results_;
  std::vector<JunitCase> resumed_;
  std::set<std::string> warned_;
  std::optional<ProgressMeter> meter_;  // For a sweep.
};

}  // namespace fftbench
