// The steps that check the machine's parts: info, verify and links.
#include <map>
#include <set>

#include "bench/case/baselines.h"
#include "bench/case/log.h"
#include "bench/job/advice.h"
#include "bench/job/progress_meter.h"
#include "bench/job/watchdog.h"
#include "cli/accept/choices.h"
#include "cli/accept/steps.h"
#include "cli/info/command.h"
#include "cli/links/command.h"
#include "cli/links/report.h"
#include "cli/settings.h"
#include "cli/verify/suite.h"
#include "engine/choice.h"
#include "support/text.h"

namespace fftbench {
namespace {

Config accept_settings(const Options& options, const Communicator& world) {
  Config settings =
      load_settings(options, {"device", "backend", "threads", "inject", "baselines", "timeout_s"}, world);
  if (settings.baselines.empty()) settings.baselines = {{"all"}};
  // A hang should not hold the nodes for many budgets.
  if (settings.timeout_s == Config().timeout_s)
    settings.timeout_s = std::clamp(options.budget_s, 60.0, settings.timeout_s);
  return settings;
}

}  // namespace

void describe_machine(AcceptRun& run, StepRecord& step) {
  Job& job = run.job;
  run.settings = accept_settings(run.options, job.world());
  run.record.inject = run.settings.inject;
  set_timeout(run.settings.timeout_s);
  check_modules(run.settings, job.world());
  run.write("info.json", info_json(job));
  step.file = "info.json";
  require_usable(job, run.options.require);

  const Request& request = run.settings.request;
  const DeviceKind device = resolve_strategy(request, describe_request(request).problem,
                                             job_resources(job, request.device != DeviceKind::cpu))
                                .device;
  run.record.device = device;
  for (const std::string& warning : job_warnings(job, device)) run.warn(warning);
  if (const bool shares_gpu = job.shared_device(device); shares_gpu || job.shared_core()) {
    const char* part = shares_gpu ? "GPU" : "core";
    step.judgement.add({Cause::unchecked,
                        fmt::format("Ranks share a {}, so their speed can't be judged.", part),
                        fmt::format("Run it again with a {} for each rank.", part)});
  }
  step.summary = device == DeviceKind::gpu ? job.ranks().front().gpu.name : job.ranks().front().cpu_model;
}

void verify_backends(AcceptRun& run, StepRecord& step) {
  Job& job = run.job;
  const VerifyTargets targets = find_targets(run.settings.request, job);
  VerifyScope scope{job.world().size(), job.node_count(), targets.usable, run.settings};
  scope.settings.name = "verify";
  scope.settings.baselines.clear();
  if (scope.settings.inject && only_slows(*scope.settings.inject)) scope.settings.inject.reset();
  const OrderedSuite suite = in_turns(verify_cases(scope));

  StepCases done = run.cases_of(step);
  CaseLog log(run.path_of(done.file), job);
  ProgressMeter meter({.name = "verify", .steps = suite.cases.size(), .budget_s = run.left_s()},
                      job.world().is_root());
  // Without a verdict on the results the times are worth little, so it may take its share twice to reach one.
  const double spare_s = run.left_s();
  std::set<std::pair<DeviceKind, Backend>> reached;
  for (const VerifyCase& entry : suite.cases) {
    if (run.left_s() + (done.cases.size() < suite.needed ? spare_s : 0) <= 0) break;
    reached.emplace(*entry.config.request.device, *entry.config.request.backend);
    meter.begin(entry.config.name);
    log.begin(entry.config);
    log.add(done.cases.emplace_back(run_verify_case(entry, job)));
  }
  log.finish();

  step.judgement = judge_results(done);
  if (done.cases.size() < suite.needed) step.judgement.add(budget_finding(step.name));
  for (const UnusableTarget& target : targets.unusable) {
    if (!target.is_backend) continue;
    step.judgement.add(
        {Cause::unchecked,
         fmt::format("The backend {} was not checked: {}", target.name, with_full_stop(target.reason)),
         "Mend that, or name the one backend that you need with --set backend=NAME."});
  }
  step.summary = fmt::format(
      "{} of {} passed, on {}", std::ranges::count(done.cases, Status::passed, &CaseResult::status),
      text::counted(std::ssize(done.cases), "case"), text::counted(std::ssize(reached), "backend"));
  if (done.cases.size() < suite.cases.size())
    step.summary += fmt::format("; no time for {} more", suite.cases.size() - done.cases.size());
}

void check_links(AcceptRun& run, StepRecord& step) {
  Job& job = run.job;
  if (job.world().size() == 1 || job.shared_device(*run.record.device)) {
    step.is_skipped = true;
    step.summary = job.world().size() == 1 ? "one rank has no links" : "ranks share a GPU";
    return;
  }
  Config settings = run.settings;
  if (settings.request.backend == Backend::peer) settings.request.backend.reset();
  if (settings.inject && !only_slows(*settings.inject)) settings.inject.reset();

  // A survey is brief, so a passing disturbance can spoil it. One that doesn't pass goes to a vote.
  constexpr int most_surveys = 4;
  std::map<Status, int> votes;
  for (int survey = 0; survey < most_surveys; survey++) {
    const double start_s = run.elapsed_s();
    const LinksReport report = measure_links(settings, job, run.left_s());
    run.write("links.json", report.json());
    step.file = "links.json";
    step.judgement = report.judgement();
    step.summary = report.summary();
    votes[step.judgement.verdict()]++;
    const double cost_s = run.elapsed_s() - start_s;
    if (votes[Status::passed] > votes[Status::failed] || votes[Status::failed] == 2 ||
        run.left_s() < 1.5 * cost_s)
      break;
  }
  if (votes[Status::failed] == 0 || step.judgement.verdict() == Status::failed) return;
  if (votes[Status::passed] > votes[Status::failed])
    return run.warn(
        "one survey found a slow link, which two others did not. Run `fftbench links` a few times");
  step.judgement.add({Cause::noise, "One survey found a slow link, and the others could not settle it.",
                      "Run `fftbench links` a few times."});
}

}  // namespace fftbench
