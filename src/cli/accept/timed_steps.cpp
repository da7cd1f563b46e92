// The steps that time cubes: timing, tune, peers and burn-in.
#include "bench/case/log.h"
#include "bench/case/run_case.h"
#include "bench/measure/disturbance.h"
#include "cli/accept/choices.h"
#include "cli/accept/steps.h"
#include "cli/tune/candidates.h"
#include "cli/tune/tuning.h"
#include "engine/choice.h"
#include "support/text.h"

namespace fftbench {
namespace {

Config cube_config(const AcceptRun& run, Index edge) {
  Config config = run.settings;
  config.name = "accept";
  config.request.shape = {edge, edge, edge};
  config.request.axes.clear();
  config.validate = Validate::distributed;
  config.baselines.clear();
  return config;
}

// The cases of one step, which its file gets as they end.
class CubeLog {
 public:
  CubeLog(AcceptRun& run, StepRecord& step)
      : run_(run), done_(run.cases_of(step)), log_(run.path_of(done_.file), run.job) {}

  double sampling_s() const { return std::min(run_.options.budget_s / 200, 2.0); }

  // Only a larger cube may lack room.
  CaseResult run(const Config& config) {
    log_.begin(config);
    log_.add(done_.cases.emplace_back(
        run_case(config, run_.job, {.may_skip = !done_.cases.empty(), .sampling_s = sampling_s()})));
    return done_.cases.back();
  }

  const StepCases& finish() {
    log_.finish();
    return done_;
  }

 private:
  AcceptRun& run_;
  StepCases done_;
  CaseLog log_;
};

// What a cube of twice the edge would cost.
double next_cost_s(const CaseResult& result, const Communicator& world) {
  constexpr double growth = 9;
  constexpr double fewest_rounds = 15;
  double round_s = total_median_s(result.timing);
  for (const BaselineResult& baseline : result.baselines) round_s += total_median_s(baseline.timing);
  const StageTimes& stages = result.stages;
  const double by_points =
      stages.generate_s + stages.reference_s + stages.check_s + stages.baselines_s + fewest_rounds * round_s;
  return world.max(stages.total_s + (growth - 1) * by_points);
}

std::vector<Index> edges_for(AcceptRun& run) {
  // Generous: the field and the spectrum, the workspace, and what validation keeps.
  constexpr Index bytes_per_point = 32;
  const DeviceKind device = *run.record.device;
  return cube_edges(device, run.job.world().size(), run.options.budget_s, [&](Index points) {
    const Index bytes = bytes_per_point * points;
    return !run.job.memory_shortage(
        {.host_bytes = bytes, .gpu_bytes = device == DeviceKind::gpu ? bytes : 0});
  });
}

// The keys in which the winner differs from what auto would choose.
Json winning_settings(const Tuned& tuned, const Request& asked, Job& job) {
  Json settings = Json::object();
  if (tuned.default_is_tied && tuned.code == ExitCode::passed) return settings;
  const Json best = request_json(
      with_needless_keys_dropped(tuned.winner->request, job_resources(job, asked.device != DeviceKind::cpu)));
  const Json plain = request_json(asked);
  for (const char* key : {"pdims", "backend", "between_nodes", "combine", "engine", "chunks"}) {
    if (best.at(key) != plain.at(key) && best.at(key) != "auto") settings[key] = best.at(key);
  }
  return settings;
}

void keep_best(const Tuned& tuned, const Request& asked, AcceptRun& run) {
  Json settings = winning_settings(tuned, asked, run.job);
  const double time_s = settings.empty() ? tuned.default_s.value_or(tuned.time_s) : tuned.time_s;
  if (asked.device) settings["device"] = name_of(*asked.device);
  if (asked.backend) settings["backend"] = name_of(*asked.backend);
  if (asked.threads) settings["threads"] = *asked.threads;
  const std::string file = fmt::format("best-{0}x{0}x{0}.json", asked.shape.front());
  Json config{{"shape", asked.shape}};
  config.update(settings);
  run.write(file, json_text(config) + "\n");
  run.record.best.push_back({{"shape", asked.shape},
                             {"precision", name_of(Scalar::float32)},
                             {"settings", settings},
                             {"time_s", time_s},
                             {"default_s", tuned.default_s ? Json(*tuned.default_s) : Json()},
                             {"file", file}});
}

void judge_tuning(const Tuned& tuned, Index edge, Judgement& judgement) {
  const std::string what = fmt::format("Tuning {}^3", edge);
  judgement.note_disturbance(tuned.disturbance);
  if (tuned.refusal) return judgement.add(error_finding(what, tuned.refusal->what()));
  if (tuned.code == ExitCode::failed) {
    judgement.add({Cause::wrong_result, what + " met a wrong result.",
                   "Run the config that tune.json marks FAILED, to see where it is wrong."});
  } else if (!tuned.winner) {
    judgement.add(error_finding(what, "none of the fastest settings could be validated"));
  }
}

// The cubes of which so many cases fit into the time, or else the smallest.
std::vector<TimedCube> affordable(const AcceptRun& run, double cases) {
  const double left_s = run.left_s();
  std::vector<TimedCube> cubes = run.cubes;
  while (cubes.size() > 1 && cases * cubes.back().cost_s > left_s) cubes.pop_back();
  return cubes;
}

}  // namespace

// The repeats take turns, so that a slow spell meets each size once, and `compare` sees the noise.
void time_cubes(AcceptRun& run, StepRecord& step) {
  constexpr int repeats = 3;
  CubeLog log(run, step);
  std::vector<std::string> outcomes;
  double pass_s = 0;
  double next_s = 0;
  for (const Index edge : edges_for(run)) {
    if (!run.cubes.empty() && repeats * next_s + (repeats - 1) * pass_s > run.left_s()) {
      outcomes.push_back(fmt::format("no time for {}^3", edge));
      break;
    }
    const CaseResult result = log.run(cube_config(run, edge));
    if (result.status == Status::passed || run.cubes.empty())
      run.cubes.push_back({edge, result.stages.total_s});
    if (result.status != Status::passed) {
      outcomes.push_back(fmt::format("{}^3: {}", edge, name_of(result.status)));
      break;
    }
    outcomes.push_back(fmt::format("{}^3 in {}", edge, text::seconds(total_median_s(result.timing))));
    pass_s += result.stages.total_s;
    next_s = next_cost_s(result, run.job.world());
  }
  for (int repeat = 1; repeat < repeats; repeat++) {
    for (const TimedCube& cube : run.cubes) {
      if (cube.cost_s <= run.left_s()) log.run(cube_config(run, cube.edge));
    }
  }
  step.judgement = judge_repeats(log.finish());
  step.summary = text::join(outcomes, ", ");
}

void tune_cubes(AcceptRun& run, StepRecord& step) {
  constexpr double cases_for_a_search = 2.5;
  const std::vector<TimedCube> cubes = affordable(run, cases_for_a_search);
  ProgressMeter meter({.name = "tune", .budget_s = run.left_s()}, run.job.world().is_root());
  Json searches = Json::array();
  for (const TimedCube& cube : cubes) {
    double later_s = 0;
    for (const TimedCube& other : cubes) later_s += other.edge >= cube.edge ? other.cost_s : 0;
    const double share_s = run.left_s() * cube.cost_s / later_s;
    if (!searches.empty() && share_s < cube.cost_s) break;
    const Config config = cube_config(run, cube.edge);
    const Tuned tuned = tune_problem({config}, run.job, std::max(share_s - cube.cost_s, share_s / 2), meter);
    judge_tuning(tuned, cube.edge, step.judgement);
    if (tuned.refusal) break;
    searches.push_back(tuned.ranking);
    run.write("tune.json", json_text({{"searches", searches}}, 2) + "\n");
    step.file = "tune.json";
    if (!tuned.winner) break;
    if (!is_busy(tuned.disturbance)) keep_best(tuned, config.request, run);
  }
  step.summary = fmt::format("the best settings for {}", text::counted(std::ssize(run.record.best), "size"));
}

void time_peers(AcceptRun& run, StepRecord& step) {
  CubeLog log(run, step);
  step.summary = "no other library can run here";
  step.is_skipped = true;
  for (const TimedCube& cube : run.cubes) {
    Config config = cube_config(run, cube.edge);
    config.baselines = run.settings.baselines;
    const CaseResult result = log.run(config);
    if (result.status == Status::failed || result.status == Status::error) {
      step.summary = fmt::format("{}^3: {}", cube.edge, name_of(result.status));
      step.is_skipped = false;
    }
    if (result.status != Status::passed) break;
    for (const BaselineResult& baseline : result.baselines) {
      if (baseline.status == Status::skipped)
        run.warn(fmt::format("{} was not timed: {}", baseline.asked.name, baseline.reason));
    }
    const BaselineResult* best = best_baseline(result);
    if (best == nullptr) break;
    step.is_skipped = false;
    step.summary =
        fmt::format("{}^3 at {:.2f} times the speed of the best, {}", cube.edge,
                    total_median_s(best->timing) / total_median_s(result.timing), best->asked.name);
    if (next_cost_s(result, run.job.world()) > run.left_s()) break;
  }
  const StepCases& done = log.finish();
  if (!step.is_skipped) step.judgement = judge_times(done);
}

void burn_in(AcceptRun& run, StepRecord& step) {
  constexpr double cases_for_a_burn_in = 6;
  const TimedCube cube = affordable(run, cases_for_a_burn_in).back();
  Config config = cube_config(run, cube.edge);
  // The rest of the case comes on top of its duration, and so may one more check.
  config.duration_s = run.left_s() - 1.3 * cube.cost_s;
  if (config.duration_s <= 0) {
    step.summary = "no time was left";
    return step.judgement.add(budget_finding(step.name));
  }
  CubeLog log(run, step);
  const CaseResult result = log.run(config);
  step.judgement = judge_burn_in(log.finish());
  step.summary = fmt::format("{}^3: {}", cube.edge, name_of(result.status));
  if (!result.burn_in) return;
  const BurnInResult& burnt = *result.burn_in;
  step.summary = fmt::format("{}^3 for {:.0f} s, with {} and {}", cube.edge, burnt.duration_s,
                             text::counted(burnt.rounds, "check"),
                             text::counted(std::ssize(slow_spells(burnt.windows)), "slow spell"));
}

}  // namespace fftbench
