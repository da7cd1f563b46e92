#include "cli/verify/suite.h"

#include <fmt/core.h>

#include "bench/case/run_case.h"

namespace fftbench {
namespace {

// The case passes if the validation failed.
void judge_planted_fault(CaseResult& result) {
  const std::string fault = name_of(*result.requested.inject);
  if (result.status == Status::failed && result.validation.forward && !result.validation.forward->passed) {
    result.warnings.push_back(fmt::format(R"(the planted fault "{}" was caught: {})", fault, result.reason));
    result.status = Status::passed;
    result.code = ExitCode::passed;
    result.reason.clear();
    result.reproducer.reset();
  } else if (result.status == Status::passed || result.status == Status::failed) {
    result.status = Status::failed;
    result.code = ExitCode::failed;
    result.reason = fmt::format(R"(the planted fault "{}" was not caught in the output)", fault);
  }
}

}  // namespace

VerifyTargets find_targets(const Request& request, Job& job) {
  if (request.device == DeviceKind::cpu && request.backend == Backend::nccl) {
    throw InputError(R"(backend "nccl" runs only on GPUs, but device is "cpu"; leave one of them out)");
  }
  VerifyTargets targets;
  const auto is_usable = [&](const UnusableTarget& target) {
    if (!target.reason.empty()) targets.unusable.push_back(target);
    return target.reason.empty();
  };
  for (const DeviceKind device : {DeviceKind::cpu, DeviceKind::gpu}) {
    if (request.device.value_or(device) != device ||
        !is_usable({name_of(device), job.unusable_reason(device)}))
      continue;
    for (const Backend backend : {Backend::nccl, Backend::mpi, Backend::mpi_p2p, Backend::peer}) {
      if (request.backend.value_or(backend) != backend) continue;
      if (device == DeviceKind::cpu && backend == Backend::nccl) continue;
      const std::string name = fmt::format("{} on the {}", name_of(backend), name_of(device));
      if (is_usable({name, job.unusable_reason(backend, device), true}))
        targets.usable.push_back({device, backend});
    }
  }
  if (targets.usable.empty()) {
    const UnusableTarget& last = targets.unusable.back();
    throw MachineError(fmt::format("can't verify {}: {}", last.name, last.reason));
  }
  return targets;
}

CaseResult run_verify_case(const VerifyCase& entry, Job& job) {
  CaseResult result =
      run_case(entry.config, job, {.details = false, .progress = entry.config.duration_s.has_value()});
  result.group = name_of(entry.group);
  if (entry.group == VerifyGroup::faults) judge_planted_fault(result);
  return result;
}

}  // namespace fftbench
