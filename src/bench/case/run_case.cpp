#include "bench/case/run_case.h"

#include <fmt/core.h>

#include "bench/case/adjoint_check.h"
#include "bench/case/baselines.h"
#include "bench/case/details.h"
#include "bench/case/expectations.h"
#include "bench/case/round_checker.h"
#include "bench/case/save.h"
#include "bench/case/stored_spectrum.h"
#include "bench/input/signals.h"
#include "bench/job/advice.h"
#include "bench/measure/burn_in_series.h"
#include "bench/measure/disturbance.h"
#include "bench/measure/plan_contender.h"
#include "bench/validate/halo_source.h"
#include "cpu/cpu_device.h"
#include "support/text.h"

namespace fftbench {
namespace {

constexpr Index fewest_points_to_announce = Index{1} << 25;

Operands operands_of(const CaseData& data, bool is_baseline) {
  const Problem& problem = data.problem;
  if (problem.halo_adds) {  // Halos past an open edge get values too, which must be dropped.
    Problem wrapped = problem;
    wrapped.halo_periodic.fill(true);
    return {validation::halo_source(data.input, wrapped)};
  }
  // Libraries differ in what they make of a spectrum that no real field has.
  if (problem.workload == Workload::multiply)
    return {data.input, is_baseline ? hermitian_part(data.kernel, problem) : data.kernel};
  if (!problem.has_kernel()) return {data.input};
  std::array<bool, dims> along{};
  for (const int dim : problem.axes) along[dim] = true;
  return {data.input, padded_kernel_source(data.kernel, problem.kernel_shape, along)};
}

Timings timings_of(const Series& series) {
  if (!series.has_inverse) return {{Direction::apply, summarize(series.forward_s)}};
  return {{Direction::forward, summarize(series.forward_s)},
          {Direction::inverse, summarize(series.inverse_s)}};
}

// A case from its first round to its last sample. It fills in the result as it goes.
class CaseRun : Immovable {
 public:
  explicit CaseRun(Case& run)
      : case_(run),
        ours_(operands_of(data_, false), called_, run.world()),
        series_{{&ours_, data_.problem.has_spectrum()}} {}

  void run() {
    if (!first_round() || !check_callers_side()) return;
    plant_slowness();
    if (!burn_in()) return;
    plan_baselines();
    sample();
    case_.note_memory();
    if (!case_.options.details) return;
    progress_.stage("timing the phases");
    measure_details(case_, ours_);
  }

 private:
  const Communicator& world() const { return case_.world(); }

  bool check_ours(RoundChecker::Round round) {
    if (called_.has_halos()) round.halo_plan = &called_;
    return checker_.checked_round(series_.front(), round, result_.validation);
  }

  void inject_and_save(const HostBlock& output) {
    if (const auto fault = data_.config.inject) {
      world().together([&] { plant_fault(*fault, output, world()); });
      called_.write(output, called_.result());
    }
    if (data_.config.save) progress_.stage("saving " + *data_.config.save);
    save_case(data_, case_.options.overwrite, output, world());
  }

  void plant_slowness() {
    const std::optional<Fault> fault = data_.config.inject;
    if (!fault || !only_slows(*fault)) return;
    if (world().rank() != world().max(called_.input().box.empty() ? 0.0 : world().rank())) return;
    called_.after_step = [fault](const Step& step, double seconds) {
      if (is_local(step) == (fault == Fault::slow_rank)) linger(seconds);
    };
  }

  bool first_round() {
    RoundChecker::Round round;
    if (data_.config.inject || data_.config.save) {
      round.on_output = [this](const HostBlock& output) { inject_and_save(output); };
    }
    progress_.stage(validator_ ? "validating" : "generating the input");
    const bool passed = check_ours(round);
    if (!validator_) return true;
    result_.validation.tolerance = validator_->tolerance();
    case_.warn(validator_->warnings());
    if (passed && data_.config.inject && !only_slows(*data_.config.inject)) {
      result_.warnings.push_back(fmt::format(R"(inject: "{}" changed nothing that the checks can see here)",
                                             name_of(*data_.config.inject)));
    }
    return passed;
  }

  bool check_callers_side() {
    if (!validator_) return true;
    Check& check = *result_.validation.forward;
    if (world().any(!called_.has_kept_ghost_cells())) check.reason = "ghost cells were overwritten";
    if (check.reason.empty() && data_.config.checks_adjoint)
      check.reason = adjoint_failure(called_, validator_->tolerance(), world());
    if (data_.config.checks_adjoint || data_.config.arrays == Arrays::ghosts) ours_.reset();
    return check.passed = check.reason.empty();
  }

  // It comes before the samples, so that they and `expect` meet the machine hot. A check keeps only the host
  // busy, so each is followed by as long a time of plain rounds.
  bool burn_in() {
    if (!data_.config.duration_s) return true;
    const double duration_s = *data_.config.duration_s;
    progress_.stage("burning in");
    const Stopwatch watch;
    const auto elapsed_s = [&] { return world().max(watch.seconds()); };
    BurnInResult& burn_in = result_.burn_in.emplace();
    BurnInSeries series(called_, ours_, duration_s, world());
    bool passed = true;
    while (passed && burn_in.duration_s < duration_s) {
      const double start_s = burn_in.duration_s;
      passed = check_ours({fmt::format("in round {} of the burn-in", ++burn_in.rounds)});
      burn_in.duration_s = elapsed_s();
      const double until_s = std::min(duration_s, 2 * burn_in.duration_s - start_s);
      for (; passed && burn_in.duration_s < until_s; burn_in.duration_s = elapsed_s())
        series.add_round(burn_in.duration_s);
      progress_.note(fmt::format("{:.0f} of {:.0f} s", burn_in.duration_s, duration_s));
    }
    burn_in.windows = series.finish();
    for (const Spell& spell : slow_spells(burn_in.windows)) {
      case_.warn({fmt::format(
          "a slow spell from {:.1f} s to {:.1f} s of the burn-in: rounds took {:.1f} times as long, and rank "
          "{} on {} slowed most",
          spell.start_s, spell.end_s, spell.factor, spell.rank, case_.job.ranks()[spell.rank].host)});
    }
    return passed;
  }

  void plan_baselines() {
    const Plan& plan = called_.plan();
    const bool on_cpu = case_.choice.strategy.device == DeviceKind::cpu;
    const BaselineSetup setup{data_.problem, operands_of(data_, true), plan.input.box, plan.output.box,
                              on_cpu ? case_.choice.strategy.threads : case_.job.auto_threads()};
    for (BaselineResult& baseline : result_.baselines) {
      if (!baseline.reason.empty()) continue;
      progress_.stage("planning the baseline " + baseline.asked.name);
      std::unique_ptr<Contender> contender = plan_baseline(setup, case_.job, baseline);
      result_.stages.baselines_s += baseline.plan_s;
      if (!contender) continue;
      case_.warn({fftw_warning(baseline.library, cpu_instruction_set())});
      contender->reset();
      series_.push_back({contender.get(), data_.problem.has_spectrum()});
      baselines_.emplace_back(std::move(contender), &baseline);
    }
  }

  void sample() {
    const Config& config = data_.config;
    const SamplingRule rule{config.warmup, config.iterations, case_.options.sampling_s,
                            case_.options.fewest_samples};
    const auto report = [&](std::optional<int> total) {
      return [this, total](int rounds) {
        progress_.note(fmt::format("round {}{}", rounds, total ? fmt::format(" of {}", *total) : ""));
      };
    };
    progress_.stage("warming up");
    const Stopwatch watch;
    const DisturbanceWatch disturbance;
    result_.config.warmup = warm_up(series_, rule, world(), report(rule.warmup));
    result_.stages.warmup_s = watch.seconds();

    progress_.stage("timing");
    sample_all_but_last(series_, rule, world(), report(rule.iterations));
    result_.disturbance = world().max(disturbance.share());
    if (validator_) progress_.stage("checking the last timed round");
    const RoundChecker::Round last{"in the last timed round", true};
    check_ours(last);
    result_.timing = timings_of(series_.front());
    result_.config.iterations = static_cast<int>(series_.front().forward_s.size());
    count_flops(data_.problem, result_);

    for (std::size_t i = 0; i < baselines_.size(); i++) {
      BaselineResult& baseline = *baselines_[i].second;
      baseline.validation = {result_.validation.method, result_.validation.tolerance};
      const bool passed = checker_.checked_round(series_[i + 1], last, baseline.validation);
      baseline.timing = timings_of(series_[i + 1]);
      baseline.status = !passed ? Status::failed : validator_ ? Status::passed : Status::unvalidated;
      if (!validator_) baseline.reason = R"(validate is "none")";
      if (!passed) baseline.reason = failure_reason(baseline.validation);
    }
  }

  Case& case_;
  const CaseData& data_ = case_.data;
  CaseProgress& progress_ = case_.progress;
  CaseResult& result_ = case_.result;
  CalledPlan& called_ = *case_.ours;
  Validator* validator_ = case_.validator.get();
  RoundChecker checker_{validator_, world(), result_.stages};
  PlanContender ours_;
  std::vector<Series> series_;  // Ours, then those of the baselines.
  std::vector<std::pair<std::unique_ptr<Contender>, BaselineResult*>> baselines_;
};

// Empty if the case, which has run, failed in nothing.
std::string find_failure(const CaseResult& result, const Choice& choice) {
  if (!result.validation.passed()) return failure_reason(result.validation) + native_gpu_advice(choice);
  for (const BaselineResult& baseline : result.baselines) {
    if (baseline.status != Status::failed) continue;
    return fmt::format("in the baseline {}, {}", baseline.asked.name, baseline.reason);
  }
  return missed_expectation(result);
}

void check_and_time(Case& run) {
  CaseData& data = run.data;
  run.describe([&] { return describe_case(run.result.requested); });
  check_save(data, run.options.overwrite, run.world());
  run.admit(data.config.save || data.config.inject);
  const Strategy& strategy = run.choice.strategy;
  run.warn(job_warnings(run.job, strategy.device));
  if (run.result.shared_core && !run.job.shared_core()) {
    run.warn({fmt::format("threads: {} per rank must take turns on the cores; there are cores for {}",
                          strategy.threads, run.job.auto_threads())});
  }
  run.result.baselines = admit_baselines(run);
  if (product(data.problem.shape) >= fewest_points_to_announce) run.progress.expect_long();
  run.progress.stage("allocating and planning");
  run.bind();
  run.compute_reference();
  CaseRun(run).run();
  const bool spans_nodes = run.job.topology().node_count() > 1;
  if (run.result.exchange && (spans_nodes || data.problem.workload == Workload::transpose))
    measure_raw_exchange(run);
  run.result.reason = find_failure(run.result, run.choice);
}

}  // namespace

CaseResult run_case(const Config& requested, Job& job, const CaseOptions& options) {
  CaseResult result = Case::carry_out(requested, job, options, check_and_time);
  doubt_expectations(result);
  for (BaselineResult& baseline : result.baselines) {
    if (baseline.status == Status::skipped && baseline.reason.empty())
      baseline.reason = "the case was not timed";
  }
  return result;
}

}  // namespace fftbench
