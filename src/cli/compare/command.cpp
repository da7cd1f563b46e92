#include "cli/compare/command.h"

#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "bench/files/text_file.h"
#include "bench/measure/disturbance.h"
#include "bench/result/junit.h"
#include "cli/compare/cases.h"
#include "support/text.h"

namespace fftbench {
namespace {

// People write both 0.05 and 5 for 5%, and hardly mean 500% by the latter.
double parse_threshold(const std::string& written) {
  char* rest = nullptr;
  const double number = std::strtod(written.c_str(), &rest);
  const std::string unit = rest;
  if (rest == written.c_str() || !std::isfinite(number) || number < 0 || (!unit.empty() && unit != "%")) {
    throw InputError(fmt::format("--threshold {} is no percentage. Write one such as 5%", written));
  }
  if (unit.empty() && number == 1) throw InputError("--threshold 1 is ambiguous. Write 1% or 100%");
  return unit.empty() && number < 1 ? number : number / 100;
}

std::array<ResultSet, 2> read_sides(const Options& options) {
  const bool by_flags = !options.old_results.empty() || !options.new_results.empty();
  if (!by_flags && options.results.size() == 2) {
    return {read_results({options.results[0]}), read_results({options.results[1]})};
  }
  if (!options.results.empty() || options.old_results.empty() || options.new_results.empty()) {
    throw InputError(
        "compare needs two sides. Write `fftbench compare OLD NEW` with two files or folders, or "
        "`fftbench compare --old FILE... --new FILE...`");
  }
  return {read_results(options.old_results), read_results(options.new_results)};
}

const char* name_of(Trend trend) {
  return std::array{"same", "noisy", "faster", "slower"}[static_cast<int>(trend)];
}

const char* name_of(NoiseSource source) {
  return std::array{"none", "samples", "jobs"}[static_cast<int>(source)];
}

text::Row row_of(const std::string& label, const DirectionChange& entry) {
  const Change& change = entry.change;
  const bool noise_known = change.source != NoiseSource::none && !is_busy(change.disturbance);
  return {label,
          entry.direction,
          text::seconds(change.old_s),
          text::seconds(change.new_s),
          fmt::format("{:+.1f}%", 100 * (change.ratio() - 1)),
          noise_known ? fmt::format("{:.1f}%", 100 * change.noise) : "unknown",
          fmt::format("{}/{}", entry.old_jobs, entry.new_jobs),
          entry.trend == Trend::noisy ? "inconclusive" : name_of(entry.trend)};
}

std::string case_table(const Comparison& comparison) {
  std::vector<text::Row> rows{{"case", "timing", "old", "new", "change", "noise", "jobs", "verdict"}};
  for (const CaseComparison& entry : comparison.cases) {
    std::string label = text::printable(entry.label);
    for (const DirectionChange& change : entry.changes)
      rows.push_back(row_of(std::exchange(label, ""), change));
    const auto is_faster = [](const DirectionChange& change) { return change.trend == Trend::faster; };
    const bool is_mixed = entry.verdict == Verdict::slower && std::ranges::any_of(entry.changes, is_faster);
    const bool told = !entry.changes.empty() && entry.verdict <= Verdict::inconclusive && !is_mixed;
    const std::string reason =
        entry.reason.empty() || entry.doubt ? "" : ": " + text::printable(entry.reason);
    if (!told || !reason.empty()) rows.push_back({label, name_of(entry.verdict) + reason});
    for (const std::string& note : entry.notes) rows.push_back({"", "note: " + text::printable(note)});
  }
  return text::table(rows, "llrrrrrl");
}

std::string report(const Comparison& comparison, double threshold, int regressions) {
  std::string lines = case_table(comparison) + "\n";
  if (!comparison.environment_differences.empty()) {
    lines += "The environments differ:\n";
    for (const std::string& line : comparison.environment_differences)
      lines += "  " + text::printable(line) + "\n";
    lines += "\n";
  }
  std::map<Verdict, int> counts;
  for (const CaseComparison& entry : comparison.cases) counts[entry.verdict]++;
  std::vector<std::string> parts;
  for (const auto& [verdict, count] : counts) parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  const bool is_open = comparison.judgement.verdict() == Status::inconclusive;
  const std::string outcome = regressions > 0 ? text::counted(regressions, "regression")
                              : is_open       ? "A regression can't be ruled out"
                                              : "No regression";
  return comparison.judgement.text(lines + fmt::format("{}: {}. {} at a threshold of {:g}%.\n",
                                                       text::counted(std::ssize(comparison.cases), "case"),
                                                       text::join(parts, ", "), outcome, 100 * threshold));
}

std::string report_json(const Comparison& comparison, double threshold, int regressions) {
  Json cases = Json::array();
  for (const CaseComparison& entry : comparison.cases) {
    Json timing = Json::object();
    for (const DirectionChange& item : entry.changes) {
      timing[item.direction] = {{"old_s", item.change.old_s},
                                {"new_s", item.change.new_s},
                                {"ratio", item.change.ratio()},
                                {"noise", item.change.noise},
                                {"noise_from", name_of(item.change.source)},
                                {"old_jobs", item.old_jobs},
                                {"new_jobs", item.new_jobs},
                                {"trend", name_of(item.trend)}};
    }
    cases.push_back({{"label", entry.label},
                     {"verdict", name_of(entry.verdict)},
                     {"regression", is_regression(entry.verdict)},
                     {"needs_more_runs", entry.verdict == Verdict::inconclusive},
                     {"reason", entry.reason},
                     {"timing", timing},
                     {"notes", entry.notes}});
  }
  Json document = comparison.judgement.json();
  document.update(Json{{"threshold", threshold},
                       {"regressions", regressions},
                       {"environment_differences", comparison.environment_differences},
                       {"cases", cases}});
  return json_text(document, 2) + "\n";
}

std::string report_junit(const Comparison& comparison) {
  std::vector<JunitCase> cases;
  for (const CaseComparison& entry : comparison.cases) {
    const Status status = is_regression(entry.verdict)        ? Status::failed
                          : entry.doubt                       ? Status::inconclusive
                          : entry.verdict == Verdict::skipped ? Status::skipped
                                                              : Status::passed;
    const std::string reason =
        entry.doubt ? entry.reason + " " + entry.doubt->next
                    : name_of(entry.verdict) + (entry.reason.empty() ? "" : ": " + entry.reason);
    cases.push_back({"compare", entry.label, status, reason, "", case_table({{entry}})});
  }
  return junit_text("compare", cases);
}

}  // namespace

ExitCode compare_command(const Options& options) {
  const double threshold = parse_threshold(options.threshold);
  const std::array<ResultSet, 2> sides = read_sides(options);
  for (const ResultSet& side : sides) {
    for (const std::string& warning : side.warnings)
      fmt::print(stderr, "warning: {}\n", text::printable(warning));
  }
  const Comparison comparison = compare_results(sides[0], sides[1], threshold, options.ignored_keys);
  int regressions = 0;
  for (const CaseComparison& entry : comparison.cases) regressions += is_regression(entry.verdict) ? 1 : 0;

  if (options.output != "-" && options.junit != "-")
    fmt::print("{}", report(comparison, threshold, regressions));
  if (options.output) write_atomically(*options.output, report_json(comparison, threshold, regressions));
  if (options.junit) write_atomically(*options.junit, report_junit(comparison));
  return comparison.judgement.code();
}

}  // namespace fftbench
