#include "cli/accept/steps.h"

#include "bench/files/text_file.h"
#include "bench/job/console.h"

namespace fftbench {

void AcceptRun::write(const std::string& file, const std::string& text) const {
  job.world().together([&] {
    if (job.world().is_root()) write_atomically(path_of(file), text);
  });
}

void AcceptRun::warn(const std::string& warning) {
  if (std::ranges::count(record.warnings, warning) > 0) return;
  record.warnings.push_back(warning);
  if (job.world().is_root()) print_note("warning: " + warning);
}

StepCases AcceptRun::cases_of(StepRecord& step) const {
  step.file = step.name + ".json";
  StepCases cases{.file = step.file};
  for (const RankInfo& rank : job.ranks()) cases.hosts.push_back(rank.host);
  return cases;
}

}  // namespace fftbench
