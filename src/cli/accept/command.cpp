#include "cli/accept/command.h"

#include "bench/files/text_file.h"
#include "bench/job/console.h"
#include "bench/job/environment.h"
#include "bench/job/progress_meter.h"
#include "bench/measure/disturbance.h"
#include "cli/accept/folder.h"
#include "cli/accept/steps.h"
#include "cli/settings.h"
#include "support/text.h"

namespace fftbench {
namespace {

struct PlannedStep {
  const char* name;
  void (*work)(AcceptRun&, StepRecord&);
  double weight;  // The steps to come share the time that is left by these, so the burn-in gets all that is
                  // spare.
  bool needs_cubes = false;
};

// Another library is the likeliest to end the job, so the peers come late.
constexpr std::array<PlannedStep, 7> planned_steps{{{"info", describe_machine, 1},
                                                    {"verify", verify_backends, 30},
                                                    {"links", check_links, 10},
                                                    {"timing", time_cubes, 24},
                                                    {"tune", tune_cubes, 13, true},
                                                    {"peers", time_peers, 10, true},
                                                    {"burn-in", burn_in, 12, true}}};

// Local.
void save_record(AcceptRun& run) {
  if (!run.job.world().is_root()) return;
  run.record.elapsed_s = run.watch.seconds();
  write_atomically(run.path_of("accept.json"), run.record.json(job_environment(run.job)));
  write_atomically(run.path_of("junit.xml"), run.record.junit());
}

void run_step(std::size_t index, AcceptRun& run) {
  constexpr double usable_share = 0.98;  // The job had to start, too.
  const PlannedStep& planned = planned_steps[index];
  StepRecord& step = run.record.steps[index];
  double weights = 0;
  for (const PlannedStep& later : std::span(planned_steps).subspan(index)) weights += later.weight;
  const double start_s = run.elapsed_s();
  const double left_s = usable_share * run.options.budget_s - start_s;
  run.deadline_s = start_s + left_s * planned.weight / weights;
  step.has_ended = true;
  if (index > 0 && (left_s <= 0 || (planned.needs_cubes && run.cubes.empty()))) {
    step.summary = left_s <= 0 ? "no time was left" : "no size was timed";
    return step.judgement.add(budget_finding(step.name));
  }
  try {
    planned.work(run, step);
  } catch (const Error& error) {
    step.summary = error.what();
    step.is_skipped = false;
    step.judgement.add(error_finding("The step " + step.name, error.what()));
    if (index == 0 || dynamic_cast<const Agreed*>(&error) == nullptr) {
      save_record(run);
      throw;
    }
  }
  if (is_busy(step.judgement.disturbance()) && step.judgement.verdict() != Status::failed)
    step.summary = "its times are void";
  step.seconds = run.elapsed_s() - start_s;
}

}  // namespace

ExitCode accept_command(const Options& options, Job& job) {
  const Communicator& world = job.world();
  AcceptRun run{options, job, {world.size(), job.node_count(), options.budget_s}};
  for (const PlannedStep& planned : planned_steps) run.record.steps.push_back({planned.name});
  std::optional<ClaimedFolder> folder;
  world.together([&] {
    check_budget(options.budget_s);
    if (world.is_root()) folder.emplace(*options.output, options.config);
    save_record(run);
  });

  std::optional<ProgressMeter> meter;
  meter.emplace(MeteredWork{.name = "accept", .budget_s = options.budget_s, .logs_every_step = true},
                world.is_root());
  for (std::size_t index = 0; index < planned_steps.size(); index++) {
    const StepRecord& step = run.record.steps[index];
    meter->begin(step.name);
    run_step(index, run);
    world.together([&] { save_record(run); });
    if (world.is_root()) print_note(fmt::format("  {} {}", step.name, outcome_text(step)));
  }
  meter.reset();

  if (world.is_root()) {
    fmt::print("{}", run.record.text());
    std::fflush(stdout);
    print_note(fmt::format("`fftbench-plot {}` draws the report", text::shell_word(*options.output)));
  }
  return run.record.judgement().code();
}

}  // namespace fftbench
