#include "cli/run/report.h"

#include <cstdio>

#include "bench/case/progress.h"
#include "bench/files/text_file.h"
#include "bench/result/table.h"
#include "support/text.h"

namespace fftbench {
namespace {

// In proportion to a case's time, roughly: its points, and the sampling that even a tiny one gets.
double work_of(const Request& request) {
  constexpr double least_points = 1 << 22;
  auto points = static_cast<double>(request.batch.value_or(1));
  for (const Index extent : request.shape) points *= static_cast<double>(extent);
  return least_points + points * (request.precision == Scalar::float64 ? 2 : 1);
}

bool is_standard_output(const std::optional<std::string>& path) {
  return path == "-" || path == "/dev/stdout";
}

}  // namespace

RunReport::RunReport(const Options& options, const std::vector<Config>& all,
                     const std::vector<Config>& pending, bool audible)
    : options_(options), audible_(audible), several_(all.size() > 1) {
  if (!audible_) return;
  keys_ = varying_keys(all);
  double work = 0;
  for (const Config& config : pending) work += work_of(config.request);
  if (several_)
    meter_.emplace(
        MeteredWork{.name = "case", .steps = pending.size(), .weight = work, .logs_every_step = true}, true);
  if (pending.size() < all.size()) {
    print_note(fmt::format("resuming: {} of {} already in {}", all.size() - pending.size(),
                           text::counted(std::ssize(all), "case"), *options.output));
  }
}

std::string RunReport::label(const Config& requested) const { return case_label(requested, keys_); }

void RunReport::begin(const Config& requested) {
  if (meter_) meter_->begin(label(requested), work_of(requested.request));
}

void RunReport::end(CaseResult result) {
  if (!audible_) return;
  if (meter_ && result.status == Status::skipped) meter_->discount_step();
  // A log has named the case in the line before.
  const std::string margin = meter_ && meter_->has_bar() ? label(result.requested) + ": " : "  ";

  for (const std::string& warning : result.warnings) {
    if (warned_.insert(warning).second) print_note("warning: " + warning);
  }
  if (result.status == Status::failed) {
    std::string lines =
        fmt::format("{} FAILED: {}\n{}", label(result.requested), result.reason, failure_text(result));
    lines.pop_back();
    print_note(lines);
  } else if (result.status == Status::error) {
    print_note("error: " + result.reason);
  } else if (result.status == Status::skipped) {
    print_note(margin + "skipped: " + result.reason);
  } else if (several_) {
    print_note(margin + outcome_text(result));
  }
  results_.push_back(std::move(result));
}

void RunReport::resume(const Config& requested, Status status) {
  if (audible_) resumed_.push_back({"run", label(requested), status, "as an earlier job found"});
}

void RunReport::write_junit(const std::string& unfinished) const {
  if (!audible_ || !options_.junit) return;
  std::vector<JunitCase> cases = resumed_;
  for (const CaseResult& result : results_) {
    std::vector<std::string> output = result.warnings;
    output.insert(output.begin(), outcome_text(result));
    cases.push_back({"run", label(result.requested), result.status,
                     result.reason + (result.next.empty() ? "" : " " + result.next),
                     result.reproducer ? failure_text(result) : "", text::join(output, "\n"),
                     result.stages.total_s});
  }
  write_atomically(*options_.junit, junit_text("run", cases, unfinished));
}

void RunReport::finish() {
  meter_.reset();
  if (results_.empty() || (!several_ && results_.front().status == Status::error)) return;
  std::string lines;
  const bool json_is_there = is_standard_output(options_.output) || is_standard_output(options_.junit);
  if (!json_is_there) lines = results_table(results_, keys_);
  if (!json_is_there && !several_ && !results_.front().timing.empty()) {
    lines += "\n" + details_text(results_.front());
  }
  for (const CaseResult& result : results_) {
    if (!options_.preview || result.status == Status::skipped) continue;
    lines += fmt::format("\nPreview of {}:\n{}", label(result.requested), preview_text(result));
  }
  std::fputs(lines.c_str(), json_is_there ? stderr : stdout);
  std::fflush(stdout);
}

}  // namespace fftbench
