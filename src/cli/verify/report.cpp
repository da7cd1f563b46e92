#include "cli/verify/report.h"

#include <fmt/core.h>

#include <map>

#include "bench/result/junit.h"
#include "bench/result/table.h"
#include "support/text.h"

namespace fftbench {
namespace {

constexpr int most_failures_shown = 5;

struct Score {
  int passed = 0;
  int cases = 0;

  void add(const CaseResult& result) {
    cases++;
    if (result.status == Status::passed) passed++;
  }
  std::string text() const { return cases == 0 ? "-" : fmt::format("{}/{}", passed, cases); }
};

struct RowScores {
  std::map<VerifyGroup, Score> groups;
  double worst_share = 0;  // Of its tolerance that any passing case used.
};

double share_of_tolerance(const ValidationResult& validation) {
  double error = 0;
  for (const std::optional<Check>* check : {&validation.forward, &validation.roundtrip}) {
    if (*check) error = std::max(error, (*check)->rel_l2);
  }
  return validation.tolerance > 0 ? error / validation.tolerance : 0;
}

text::Row row_names(const Request& request) {
  const auto same = [&](Engine engine) { return engine == request.engine.front(); };
  const bool mixed = !std::all_of(request.engine.begin(), request.engine.end(), same);
  return {name_of(*request.device), name_of(*request.backend),
          mixed ? "mixed" : name_of(request.engine.front())};
}

std::string settings_of(const Config& config) {
  return settings_text(config, varying_keys({{.name = config.name}, config}));
}

std::string explanation(const CaseResult& result) {
  if (result.reproducer) return fmt::format("  {}\n{}", result.reason, failure_text(result));
  return fmt::format("  {}\n  settings: {}\n", result.reason, settings_of(result.requested));
}

std::string matrix_text(const std::vector<VerifyOutcome>& outcomes) {
  std::map<text::Row, RowScores> scores;
  std::map<VerifyGroup, Score> columns;
  for (const VerifyOutcome& outcome : outcomes) {
    if (outcome.group == VerifyGroup::faults) continue;
    RowScores& row = scores[row_names(outcome.result.requested.request)];
    row.groups[outcome.group].add(outcome.result);
    columns[outcome.group].add(outcome.result);
    if (outcome.result.status != Status::passed) continue;
    row.worst_share = std::max(row.worst_share, share_of_tolerance(outcome.result.validation));
  }
  std::vector<text::Row> rows{{"device", "backend", "engine"}};
  for (const auto& column : columns) rows.front().push_back(name_of(column.first));
  rows.front().emplace_back("error/tolerance");
  for (auto& entry : scores) {
    text::Row& row = rows.emplace_back(entry.first);
    for (const auto& column : columns) row.push_back(entry.second.groups[column.first].text());
    row.push_back(fmt::format("{:.2f}", entry.second.worst_share));
  }
  return text::table(rows, "lll" + std::string(columns.size() + 1, 'r'));
}

}  // namespace

std::string verify_table(const std::vector<VerifyOutcome>& outcomes) {
  std::string text = matrix_text(outcomes);
  Score faults;
  std::map<Status, int> counts;
  int listed = 0;
  for (const VerifyOutcome& outcome : outcomes) {
    const CaseResult& result = outcome.result;
    counts[result.status]++;
    if (outcome.group == VerifyGroup::faults) faults.add(result);
    if (result.status == Status::passed || result.status == Status::unvalidated) continue;
    if (listed++ >= most_failures_shown) continue;
    text += fmt::format("\n{}: {}\n{}", result.requested.name, name_of(result.status), explanation(result));
  }
  if (listed > most_failures_shown) {
    text +=
        fmt::format("\n... and {} more; --output and --junit hold them all\n", listed - most_failures_shown);
  }
  std::vector<std::string> totals;
  for (const auto& count : counts) totals.push_back(fmt::format("{} {}", count.second, name_of(count.first)));
  text += "\n";
  if (faults.cases > 0) text += fmt::format("planted faults caught: {} of {}\n", faults.passed, faults.cases);
  return text + fmt::format("{}: {}\n", text::counted(static_cast<Index>(outcomes.size()), "case"),
                            text::join(totals, ", "));
}

std::string verify_junit(const std::vector<VerifyOutcome>& outcomes, const std::string& unfinished) {
  std::vector<JunitCase> cases;
  for (const auto& [group, result] : outcomes) {
    cases.push_back({name_of(group) + "." + text::join(row_names(result.requested.request), "."),
                     result.requested.name, result.status, result.reason, explanation(result),
                     settings_of(result.requested), result.stages.total_s});
  }
  return junit_text("verify", cases, unfinished);
}

}  // namespace fftbench
