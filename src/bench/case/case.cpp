#include "bench/case/case.h"

#include "bench/case/reproducer.h"
#include "bench/job/watchdog.h"
#include "plan/placement.h"

namespace fftbench {

Case::Case(const Config& requested, Job& job, const CaseOptions& options)
    : job(job),
      options(options),
      progress(requested.name, options.progress && job.world().is_root()),
      result{requested, requested, job.world().size(), job.node_count()},
      data{requested} {}

CaseResult Case::carry_out(const Config& requested, Job& job, const CaseOptions& options,
                           const std::function<void(Case&)>& work) {
  set_timeout(requested.timeout_s);
  Case run(requested, job, options);
  CaseResult& result = run.result;
  try {
    run.progress.stage("planning");
    work(run);
    run.give_verdict();
  } catch (const Error& error) {
    if (dynamic_cast<const Agreed*>(&error) == nullptr) throw;
    result.status = error.code() == ExitCode::failed ? Status::failed
                    : run.may_skip_                  ? Status::skipped
                                                     : Status::error;
    result.reason = error.what();
    result.code = error.code();
  }
  if (result.status == Status::failed) result.reproducer = make_reproducer(result.config, job);
  // Each stage took as long as its slowest rank.
  StageTimes& stages = result.stages;
  stages.total_s = run.progress.elapsed_s();
  for (double* seconds : {&stages.plan_s, &stages.generate_s, &stages.warmup_s, &stages.reference_s,
                          &stages.check_s, &stages.total_s}) {
    *seconds = job.world().max(*seconds);
  }
  return std::move(result);
}

void Case::give_verdict() {
  result.status = validation ? Status::passed : Status::unvalidated;
  if (!result.reason.empty()) {
    result.status = Status::failed;
    result.code = ExitCode::failed;
  } else if (!validation) {
    result.reason = R"(validate is "none")";
  }
}

void Case::plan_validation(Validate method, bool reads_output) {
  const Plan& plan = choice.plan;
  extra_ = {};
  if (method != Validate::none) {
    ValidationSetup& setup = validation.emplace();
    setup.problem = data.problem;
    setup.method = method == Validate::gather ? ValidationMethod::gather : ValidationMethod::distributed;
    setup.input = data.input;
    setup.kernel = data.kernel;
    setup.input_box = input_box(data.problem, choice.strategy, world().rank());
    setup.output_box = output_box(data.problem, choice.strategy, world().rank());
    setup.seed = data.config.seed;
    setup.threads = std::max(choice.strategy.threads, job.auto_threads());
    extra_.host_bytes = validation_bytes(setup, world().rank(), world().size());
    setup.preview = options.preview;
  }
  const Index block_bytes = std::max(plan.input.bytes(), plan.output.bytes());
  const bool reads_copies = choice.strategy.device == DeviceKind::gpu || data.problem.batch_last;
  if (reads_copies && (validation || reads_output)) extra_.host_bytes += block_bytes;
  constexpr Index blocks_in_doubles = 12;  // The four sides of its two inner products, and room to grow.
  if (data.config.checks_adjoint) extra_.host_bytes += blocks_in_doubles * block_bytes;
  need = memory_need(footprint(plan, choice.strategy), choice.strategy.device, extra_);
}

void Case::describe(const std::function<CaseData()>& read) {
  world().together([&] {
    data = read();
    result.config = data.config;
  });
}

void Case::admit(bool reads_output) {
  constexpr Index most_points_gathered = Index{1} << 30;
  may_skip_ = options.may_skip;
  choice = choose(data.config.request, data.problem, job);
  const Strategy strategy = choice.strategy;
  result.config.request = resolved_request(data.config.request, data.problem, strategy);
  warn(choice.warnings);
  std::optional<Validate>& method = result.config.validate;
  if (!method && product(data.problem.shape) <= most_points_gathered) {
    plan_validation(Validate::gather, reads_output);
    if (!job.memory_shortage(need)) method = Validate::gather;
  }
  method = method.value_or(Validate::distributed);
  plan_validation(*method, reads_output);
  require_memory(need, data.problem, job, method == Validate::gather ? R"(validate "distributed")" : "");
  may_skip_ = false;

  result.validation.method = *method;
  scan_files(data, input_box(data.problem, strategy, world().rank()), world());
  if (validation) {
    validation->problem = data.problem;
    // What travels through shared memory is held to the exact wire's tolerance.
    if (!sends_messages(strategy, job.topology())) validation->problem.wire_bits = Problem().wire_bits;
    validation->input = data.input;
  }
  warn(std::exchange(data.warnings, {}));
  result.shared_device = job.shared_device(strategy.device);
  result.shared_core = job.shared_core(strategy.device == DeviceKind::cpu ? strategy.threads : 1);
  result.staged = strategy.staged;
}

void Case::bind() {
  ours.emplace(Choice{choice.problem, choice.strategy, std::move(choice.plan)}, job, data.config.arrays,
               extra_);
  result.stages.plan_s = progress.elapsed_s();
  note_memory();
}

void Case::compute_reference() {
  if (!validation) return;
  progress.stage("computing the reference");
  const Stopwatch watch;
  validator = make_validator(*validation, world());
  result.stages.reference_s = watch.seconds();
}

void Case::note_memory() {
  const auto largest = [&](Index bytes) {
    return static_cast<Index>(world().max(static_cast<double>(bytes)));
  };
  result.memory = {largest(ours->planned_bytes()), largest(ours->held_bytes()),
                   largest(ours->held_staging_bytes()), largest(ours->plan().input.bytes())};
}

void Case::warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) {
    if (!warning.empty() && std::ranges::count(result.warnings, warning) == 0)
      result.warnings.push_back(warning);
  }
}

std::string native_gpu_advice(const Choice& choice) {
  const auto is_native = [&](int dim) { return choice.strategy.engines[dim] == Engine::native; };
  const bool took_part = choice.strategy.device == DeviceKind::gpu && choice.problem.has_transform() &&
                         std::ranges::any_of(choice.problem.axes, is_native);
  return took_part ? std::string(". A native GPU kernel may be at fault. ") + vendor_engine_advice : "";
}

}  // namespace fftbench
