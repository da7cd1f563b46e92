#include "cli/verify/command.h"

#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "bench/case/log.h"
#include "bench/case/progress.h"
#include "bench/job/advice.h"
#include "bench/job/progress_meter.h"
#include "bench/result/result_file.h"
#include "cli/settings.h"
#include "cli/verify/report.h"
#include "cli/verify/suite.h"
#include "engine/job.h"
#include "support/text.h"

namespace fftbench {
namespace {

constexpr double junit_every_s = 5;

void write_junit(const Options& options, const Communicator& world,
                 const std::vector<VerifyOutcome>& outcomes, const std::string& unfinished) {
  world.together([&] {
    if (options.junit && world.is_root())
      write_atomically(*options.junit, verify_junit(outcomes, unfinished));
  });
}

// A job that is killed must not leave an earlier run's report, nor one that looks complete.
void write_junit_so_far(const Options& options, const Communicator& world,
                        const std::vector<VerifyOutcome>& outcomes) {
  std::error_code ignored;
  const bool stream = options.junit == "-" || std::filesystem::is_other(options.junit.value_or(""), ignored);
  if (!world.any(world.is_root() && stream))
    write_junit(options, world, outcomes, "the job ended before the suite did");
}

// Only their proportions matter.
double expected_s(const VerifyCase& entry) {
  return (entry.group == VerifyGroup::large ? 0.3 : 0.01) + entry.config.duration_s.value_or(0);
}

void run_suite(const std::vector<VerifyCase>& cases, const Options& options, Job& job, CaseLog& log,
               std::vector<VerifyOutcome>& outcomes) {
  const Communicator& world = job.world();
  const Stopwatch watch;
  double written_s = 0;
  MeteredWork work{.name = "verify", .steps = cases.size()};
  for (const VerifyCase& entry : cases) work.weight += expected_s(entry);
  ProgressMeter meter(work, world.is_root());
  for (const VerifyCase& entry : cases) {
    meter.begin(text::printable(entry.config.name), expected_s(entry));
    log.begin(entry.config);
    CaseResult result = run_verify_case(entry, job);
    log.add(result);
    outcomes.push_back({entry.group, std::move(result)});
    if (!world.any(watch.seconds() - written_s > junit_every_s)) continue;
    written_s = watch.seconds();
    write_junit_so_far(options, world, outcomes);
  }
  set_status_line("");  // What follows may go to standard output.
  log.finish();
  write_junit(options, world, outcomes, "");
}

}  // namespace

ExitCode verify_command(const Options& options, Job& job) {
  const Communicator& world = job.world();
  VerifyScope scope{.ranks = world.size(),
                    .nodes = job.node_count(),
                    .settings = load_settings(options, verify_keys(), world),
                    .thorough = options.thorough};
  if (scope.settings.request.engine.size() > 1)
    throw InputError(R"(verify takes one engine for all axes; give "native" or "vendor")");
  const VerifyTargets targets = find_targets(scope.settings.request, job);
  scope.targets = targets.usable;
  std::string left_out;
  for (const UnusableTarget& target : targets.unusable)
    left_out += fmt::format("not checked: {}: {}\n", target.name, target.reason);
  const std::vector<VerifyCase> cases = verify_cases(scope);

  CaseLog log(options.output, job);
  std::vector<VerifyOutcome> outcomes;
  for (const std::string& warning : job_warnings(job, scope.targets.back().device)) {
    if (world.is_root()) print_note("warning: " + warning);
  }

  std::string error_message;
  try {
    run_suite(cases, options, job, log, outcomes);
  } catch (const Error& error) {
    // When the disk fills up, the table still shows what ran, and a failed case still decides the exit code.
    if (dynamic_cast<const Agreed*>(&error) == nullptr) throw;
    error_message = error.what();
  }

  ExitCode code = ExitCode::passed;
  for (const VerifyOutcome& outcome : outcomes) code = graver(code, outcome.result.code);
  if (options.strict && scope.settings.validate == Validate::none && error_message.empty()) {
    error_message = R"(--strict: validate is "none", so every case is unvalidated)";
  }
  if (world.is_root()) {
    const bool taken = options.output == "-" || options.junit == "-";
    fmt::print(taken ? stderr : stdout, "{} on {}\n{}\n{}", text::counted(world.size(), "rank"),
               text::counted(job.node_count(), "node"), left_out, verify_table(outcomes));
    if (!error_message.empty()) print_note("error: " + error_message);
  }
  return error_message.empty() ? code : graver(code, ExitCode::machine);
}

}  // namespace fftbench
