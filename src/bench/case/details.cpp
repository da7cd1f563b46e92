#include "bench/case/details.h"

#include <fmt/core.h>

#include <cmath>

#include "bench/measure/copy_limit.h"
#include "bench/measure/raw_exchange.h"
#include "bench/measure/sampler.h"
#include "engine/bare_plan.h"
#include "plan/defaults.h"
#include "plan/traffic.h"
#include "support/text.h"

namespace fftbench {
namespace {

Index largest(Index bytes, const Job& job) {
  return static_cast<Index>(job.world().max(static_cast<double>(bytes)));
}

Index bytes_without_wire(Problem problem, const Strategy& strategy, const Job& job) {
  problem.wire_bits = Problem().wire_bits;
  const int rank = job.world().rank();
  const Plan plan = make_plan(problem, strategy, job.topology(), rank);
  return largest(traffic(plan.forward, rank).exchanged_bytes(), job);
}

bool fits_in_cache(const Plan& plan, const Strategy& strategy, const Job& job) {
  const Index cache_bytes = strategy.device == DeviceKind::gpu ? job.ranks()[plan.rank].gpu.cache_bytes
                                                               : cpu_cache_share_bytes(job.node());
  return !job.world().any(plan.input.bytes() > cache_bytes);
}

void note_slow_ranks(const std::vector<RankSpeed>& speeds, CaseResult& result) {
  constexpr std::size_t most_described = 8;
  result.rank_spread = rank_spread(speeds);
  if (result.was_busy()) return;
  result.slow_ranks = slow_ranks(speeds);
  for (const int rank :
       std::span(result.slow_ranks).first(std::min(result.slow_ranks.size(), most_described))) {
    result.warnings.push_back(
        fmt::format("rank {} on {} ({}) is slow: at best it computes for {}, where the others take {}", rank,
                    result.per_rank[rank].host, result.per_rank[rank].device,
                    text::seconds(speeds[rank].best_s), text::seconds(typical_speed(speeds).best_s)));
  }
  if (result.slow_ranks.size() > most_described)
    result.warnings.push_back("all of these ranks are slow: " + list_text(result.slow_ranks));
}

}  // namespace

void count_flops(const Problem& problem, CaseResult& result) {
  if (!problem.has_transform()) return;
  const double per_transform = problem.real ? 2.5 : 5;
  const int transforms = problem.has_spectrum()                   ? 1
                         : problem.workload == Workload::gradient ? 1 + static_cast<int>(problem.axes.size())
                                                                  : 2;
  double points = 1;
  double along_axes = 1;
  const Coord shape = problem.linear ? output_shape(problem) : problem.shape;
  for (int dim = 0; dim < dims; dim++) {
    points *= static_cast<double>(shape[dim]);
    if (problem.transforms(dim)) along_axes *= static_cast<double>(shape[dim]);
  }
  result.flops = transforms * per_transform * points * std::log2(along_axes);
  result.flop_convention =
      fmt::format("{}{} N log2 N", transforms == 1 ? "" : fmt::format("{} x ", transforms), per_transform);
}

void measure_details(Case& run, Contender& ours) {
  const Problem& problem = run.data.problem;
  const Strategy& strategy = run.choice.strategy;
  CalledPlan& called = *run.ours;
  const Job& job = run.job;
  CaseResult& result = run.result;
  constexpr double budget_s = 1;
  const double affordable = std::clamp(budget_s / total_median_s(result.timing), 3.0, 15.0);
  const int rounds = std::min(static_cast<int>(affordable), *result.config.iterations);
  const Profile profile = profile_plan(problem, called, ours, rounds, job.world());
  result.phases = profile.phases;
  for (int rank = 0; rank < job.world().size(); rank++) {
    result.per_rank.push_back({job.ranks()[rank].host, job.device_name(strategy.device, rank),
                               profile.compute_s[rank], profile.wait_s[rank]});
  }
  note_slow_ranks(profile.speeds, result);

  result.exchange = profile.exchange;
  if (result.exchange && problem.codes_messages()) {
    result.exchange->saved_bytes = bytes_without_wire(problem, strategy, job) - result.exchange->bytes;
  }
  result.limit = {time_copy(called, strategy.threads, job.world()),
                  fits_in_cache(called.plan(), strategy, job)};
}

void measure_raw_exchange(Case& run) {
  Job& job = run.job;
  Strategy strategy = run.choice.strategy;
  // Peer sends no messages within a node, so the device's usual library stands in for it.
  if (strategy.backend == Backend::peer) {
    const bool on_gpu = strategy.device == DeviceKind::gpu;
    const bool nccl = on_gpu && !job.shared_device(DeviceKind::gpu) &&
                      job.unusable_reason(Backend::nccl, DeviceKind::gpu).empty() && job.nccl_lag().empty();
    strategy.backend = nccl ? Backend::nccl : Backend::mpi;
    strategy.staged = on_gpu && !nccl && !run.data.config.request.gpu_aware_mpi.value_or(job.cuda_aware());
  }
  Plan raw = raw_exchange_plan(run.ours->plan(), strategy, job.world());
  run.validator.reset();
  run.ours.reset();
  const std::string refusal = refusal_of([&] {
    BarePlan bare(std::move(raw), run.data.problem, strategy, job);
    constexpr double limit_s = 1;
    run.result.exchange->raw_all_to_all =
        sample_briefly(job.world(), limit_s, [&] { bare.run(ProgramId::forward); });
    run.result.exchange->raw_backend = name_of(strategy.backend);
  });
  if (!refusal.empty()) run.warn({"the raw all-to-all was not timed: " + refusal});
}

}  // namespace fftbench
