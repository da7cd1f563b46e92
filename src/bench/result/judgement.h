// Passed, failed or inconclusive, with the reasons and what to do next: as text, JSON and an exit code.
#pragma once

#include <string>
#include <vector>

#include "bench/result/junit.h"

namespace fftbench {

// What kept a judgement from passing. Those up to `unchecked` leave it inconclusive, and the others fail it.
enum class Cause {
  busy,
  noise,
  budget,
  unfinished,
  unchecked,
  wrong_result,
  slow_link,
  slow_rank,
  slow_node,
  slow_spell,
  regression,
  error
};

struct Finding {
  Cause cause = Cause::error;
  std::string reason;  // Whole sentences, as is `next`.
  std::string next;

  Status verdict() const { return cause <= Cause::unchecked ? Status::inconclusive : Status::failed; }
};

class Judgement {
 public:
  // A repeat is dropped.
  void add(Finding finding);

  // The largest counts. On a busy machine it makes the first finding.
  void note_disturbance(double share);

  double disturbance() const { return disturbance_; }

  // That the machine was busy, then the failures, then the rest.
  const std::vector<Finding>& findings() const { return findings_; }

  Status verdict() const;
  ExitCode code() const;

  // `body` is the command's own table. A busy machine is named before it, and all else after it.
  std::string text(const std::string& body) const;

  // The fields verdict, busy, disturbance and findings.
  Json json() const;

  JunitCase junit_case(const std::string& group, const std::string& name) const;

 private:
  double disturbance_ = 0;
  std::vector<Finding> findings_;
};

Finding busy_finding(double disturbance);

Json finding_json(const Finding& finding);

// A message, such as an error's, with a full stop at its end.
std::string with_full_stop(const std::string& message);

}  // namespace fftbench
