#include "bench/case/round_checker.h"

#include "bench/measure/called_plan.h"
#include "bench/measure/contender.h"
#include "mpi/communicator.h"

namespace fftbench {

void RoundChecker::check(std::optional<Check>& worst, const std::string& when,
                         const std::function<Check()>& work) {
  const Stopwatch watch;
  Check latest = work();
  stages_.check_s += watch.seconds();
  if (!latest.passed && !when.empty()) latest.reason += " (" + when + ")";
  if (!worst || (worst->passed && (!latest.passed || latest.rel_l2 > worst->rel_l2)))
    worst = std::move(latest);
}

bool RoundChecker::checked_round(Series& series, const Round& round, ValidationResult& result) {
  Contender& contender = *series.contender;
  const Stopwatch watch;
  if (validator_ == nullptr && round.keep_samples) {
    contender.restore();
  } else {
    contender.reset();
  }
  stages_.generate_s += watch.seconds();

  const double forward_s = take_sample(world_, [&] { contender.forward(); });
  if (round.keep_samples) series.forward_s.push_back(forward_s);
  if (validator_ != nullptr || round.on_output) {
    const HostBlock output = contender.output(spare_);
    if (round.on_output) round.on_output(output);
    if (validator_ != nullptr) {
      result.checks++;
      check(result.forward, round.when, [&] { return validator_->check_output(output); });
    }
  }
  if (validator_ != nullptr && round.halo_plan != nullptr) {
    check(result.forward, round.when,
          [&] { return validator_->check_halo(round.halo_plan->read(round.halo_plan->output(), spare_)); });
  }
  if (!series.has_inverse) return result.passed();

  if (validator_ != nullptr) contender.wipe_input();
  const double inverse_s = take_sample(world_, [&] { contender.inverse(); });
  if (round.keep_samples) series.inverse_s.push_back(inverse_s);
  if (validator_ != nullptr) {
    check(result.roundtrip, round.when,
          [&] { return validator_->check_roundtrip(contender.roundtrip(spare_)); });
  }
  return result.passed();
}

std::string failure_reason(const ValidationResult& validation) {
  if (!validation.forward->passed) return "the output is wrong: " + validation.forward->reason;
  return "the round trip is wrong: " + validation.roundtrip->reason;
}

}  // namespace fftbench
