#include "bench/result/judgement.h"

#include <nlohmann/json.hpp>
#include <set>

#include "bench/measure/disturbance.h"
#include "support/text.h"

namespace fftbench {
namespace {

int place_of(const Finding& finding) {
  if (finding.cause == Cause::busy) return 0;
  return finding.verdict() == Status::failed ? 1 : 2;
}

}  // namespace

void Judgement::add(Finding finding) {
  if (std::ranges::count(findings_, finding.reason, &Finding::reason) > 0) return;
  const auto later = std::ranges::upper_bound(findings_, place_of(finding), std::less(), place_of);
  findings_.insert(later, std::move(finding));
}

void Judgement::note_disturbance(double share) {
  disturbance_ = std::max(disturbance_, share);
  if (!is_busy(disturbance_)) return;
  std::erase_if(findings_, [](const Finding& finding) { return finding.cause == Cause::busy; });
  add(busy_finding(disturbance_));
}

Status Judgement::verdict() const {
  if (std::ranges::count(findings_, Status::failed, &Finding::verdict) > 0) return Status::failed;
  return findings_.empty() ? Status::passed : Status::inconclusive;
}

ExitCode Judgement::code() const {
  ExitCode code = ExitCode::passed;
  for (const Finding& finding : findings_) {
    code = graver(code, finding.cause == Cause::error         ? ExitCode::machine
                        : finding.verdict() == Status::failed ? ExitCode::failed
                                                              : ExitCode::inconclusive);
  }
  return code;
}

std::string Judgement::text(const std::string& body) const {
  std::string before;
  std::string after;
  std::string advice;
  std::set<std::string> advised;
  for (const Finding& finding : findings_) {
    (finding.cause == Cause::busy ? before : after) += text::printable(finding.reason) + "\n";
    if (advised.insert(finding.next).second) advice += "Next: " + text::printable(finding.next) + "\n";
  }
  return fmt::format("{}{}{}{}Verdict: {}\n", before, body, after, advice, name_of(verdict()));
}

Json Judgement::json() const {
  Json findings = Json::array();
  for (const Finding& finding : findings_) findings.push_back(finding_json(finding));
  return {{"verdict", name_of(verdict())},
          {"busy", is_busy(disturbance_)},
          {"disturbance", disturbance_},
          {"findings", findings}};
}

JunitCase Judgement::junit_case(const std::string& group, const std::string& name) const {
  const auto first = std::ranges::find(findings_, verdict(), &Finding::verdict);
  if (first == findings_.end()) return {group, name};
  return {group, name, verdict(), first->reason + " " + first->next, text("")};
}

Finding busy_finding(double disturbance) {
  return {Cause::busy,
          fmt::format(
              "The machine was busy: a rank waited for its core {:.0f}% of the time, so the times are void.",
              100 * disturbance),
          "Run it again on nodes of its own, as with sbatch --exclusive, and with a core for each rank."};
}

Json finding_json(const Finding& finding) {
  constexpr std::array kinds{"busy",      "noise",        "budget",     "unfinished",
                             "unchecked", "wrong-result", "slow-link",  "slow-rank",
                             "slow-node", "slow-spell",   "regression", "error"};
  return {{"verdict", name_of(finding.verdict())},
          {"kind", kinds.at(static_cast<std::size_t>(finding.cause))},
          {"reason", finding.reason},
          {"next", finding.next}};
}

std::string with_full_stop(const std::string& message) {
  return message.ends_with('.') ? message : message + ".";
}

}  // namespace fftbench
