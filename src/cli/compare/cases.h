// Matches two sets of results by what was asked, and gives each case a verdict.
#pragma once

#include "bench/result/judgement.h"
#include "cli/compare/input.h"

namespace fftbench {

enum class Verdict {
  same,
  faster,
  slower,
  inconclusive,
  missing,
  newly_failing,
  still_failing,
  fixed,
  skipped,
  added
};

std::string name_of(Verdict verdict);
bool is_regression(Verdict verdict);

struct DirectionChange {
  std::string direction;
  Change change;
  Trend trend = Trend::same;
  int old_jobs = 0;
  int new_jobs = 0;
};

struct CaseComparison {
  std::string label;
  Verdict verdict = Verdict::same;
  std::string reason;
  std::optional<Finding> doubt;  // Why it is inconclusive.
  std::vector<DirectionChange> changes;
  std::vector<std::string> notes;  // Where an auto or the placement of the ranks came out differently.
};

struct Comparison {
  std::vector<CaseComparison> cases;
  std::vector<std::string> environment_differences;
  Judgement judgement;
};

// `ignored` keys don't count in matching. Throws InputError if no case is on both sides.
Comparison compare_results(const ResultSet& old_set, const ResultSet& new_set, double threshold,
                           const std::vector<std::string>& ignored);

}  // namespace fftbench
