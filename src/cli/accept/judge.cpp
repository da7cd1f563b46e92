#include "cli/accept/judge.h"

#include <map>

#include "bench/measure/disturbance.h"
#include "bench/measure/statistics.h"
#include "support/text.h"

namespace fftbench {
namespace {

using Cases = std::vector<const CaseResult*>;

std::string rank_text(int rank, const StepCases& step) {
  return fmt::format("rank {} on {}", rank, step.hosts.at(rank));
}

std::string target_text(const Request& request) {
  if (!request.device || !request.backend) return "the defaults";
  return fmt::format("{} on the {}", name_of(*request.backend), name_of(*request.device));
}

std::string worst_place(const ValidationResult& validation, const StepCases& step) {
  for (const std::optional<Check>* check : {&validation.forward, &validation.roundtrip}) {
    if (*check && !(*check)->passed && (*check)->worst)
      return fmt::format(" The worst value is at {}.", rank_text((*check)->worst->rank, step));
  }
  return {};
}

Finding wrong_result_finding(const Cases& wrong, const StepCases& step) {
  // Only some methods of validation see single values.
  const auto placed = std::ranges::find_if(
      wrong, [&](const CaseResult* each) { return !worst_place(each->validation, step).empty(); });
  const CaseResult& shown = **(placed != wrong.end() ? placed : wrong.begin());
  return {
      Cause::wrong_result,
      fmt::format("A wrong result with {}, in {} of {}. For one, {}{}", target_text(shown.config.request),
                  text::counted(std::ssize(wrong), "case"), step.file, with_full_stop(shown.reason),
                  worst_place(shown.validation, step)),
      "Don't compute on these nodes yet. Run a failed case's \"reproduce\" command on others: if it passes "
      "there, look at the hardware, and else at the libraries."};
}

// The ranks that each of them names.
std::vector<int> always_slow(const Cases& repeats) {
  std::vector<int> slow = repeats.front()->slow_ranks;
  for (const CaseResult* repeat : repeats)
    std::erase_if(slow, [&](int rank) { return std::ranges::count(repeat->slow_ranks, rank) == 0; });
  return slow;
}

void name_slow_ranks(const std::map<int, std::vector<Index>>& shape_of_rank, const StepCases& step,
                     Judgement& judgement) {
  constexpr int most_named = 8;
  const std::string next = "Check that rank's binding, and the clock and cooling of its core or GPU.";
  int named = 0;
  for (const auto& [rank, shape] : shape_of_rank) {
    if (named++ == most_named) {
      return judgement.add({Cause::slow_rank,
                            fmt::format("And {} more slow ranks, which {} lists.",
                                        shape_of_rank.size() - most_named, step.file),
                            next});
    }
    judgement.add({Cause::slow_rank,
                   fmt::format("A slow rank: {} computed far longer than the others, in every run of {}^3.",
                               rank_text(rank, step), shape.front()),
                   next});
  }
}

template <class Items, class Figure>
double median_of(const Items& items, Figure figure) {
  std::vector<double> figures;
  for (const auto& item : items) figures.push_back(std::invoke(figure, item));
  return median(figures);
}

// Beside the start too, since a machine that throttles once it is hot has no faster quarter.
std::optional<Finding> lasting_slowness(const std::vector<Window>& windows, const StepCases& step) {
  constexpr double least_factor = 2;
  constexpr std::size_t fewest_windows = 10;
  constexpr double least_share = 0.2;
  if (windows.size() < fewest_windows) return std::nullopt;
  std::vector<Window> slow = windows;
  std::ranges::sort(slow, std::less(), &Window::round_s);
  const double usual_s =
      std::min(slow[slow.size() / 4].round_s, median_of(std::span(windows).first(3), &Window::round_s));
  std::erase_if(slow, [&](const Window& window) { return window.round_s < least_factor * usual_s; });
  const double share = static_cast<double>(slow.size()) / static_cast<double>(windows.size());
  if (slow.size() < fewest_windows || share < least_share) return std::nullopt;
  return Finding{
      Cause::slow_spell,
      fmt::format("The machine slowed down under load: in {:.0f}% of the burn-in a round took about {:.1f} "
                  "times as long, and {} slowed most.",
                  100 * share, median_of(slow, &Window::round_s) / usual_s,
                  rank_text(slow.back().slowest_rank, step)),
      "Check that node's cooling and power cap, and what else uses the network."};
}

}  // namespace

Judgement judge_results(const StepCases& step) {
  std::map<std::string, Cases> wrong;
  std::map<std::string, const CaseResult*> first_errors;
  for (const CaseResult& result : step.cases) {
    const std::string target = target_text(result.config.request);
    if (result.status == Status::failed) wrong[target].push_back(&result);
    if (result.status == Status::error) first_errors.emplace(target, &result);
  }
  Judgement judgement;
  for (const auto& [target, cases] : wrong) judgement.add(wrong_result_finding(cases, step));
  for (const auto& [target, result] : first_errors)
    judgement.add(error_finding(fmt::format("A case of {} with {}", step.file, target), result->reason));
  return judgement;
}

Judgement judge_times(const StepCases& step) {
  Judgement judgement = judge_results(step);
  std::vector<double> shares;
  for (const CaseResult& result : step.cases) {
    if (result.disturbance) shares.push_back(*result.disturbance);
  }
  if (!shares.empty()) judgement.note_disturbance(median(shares));
  return judgement;
}

Judgement judge_repeats(const StepCases& step) {
  Judgement judgement = judge_times(step);
  if (is_busy(judgement.disturbance())) return judgement;
  std::map<std::vector<Index>, Cases> quiet;
  bool was_disturbed = false;
  for (const CaseResult& result : step.cases) {
    was_disturbed = was_disturbed || result.was_busy();
    if (result.status == Status::passed && !result.was_busy())
      quiet[result.requested.request.shape].push_back(&result);
  }
  std::erase_if(quiet, [](const auto& entry) { return entry.second.size() < 2; });
  std::map<int, std::vector<Index>> shape_of_rank;
  for (const auto& [shape, repeats] : quiet) {
    if (repeats.front()->shared_device || repeats.front()->shared_core) continue;
    for (const int rank : always_slow(repeats)) shape_of_rank[rank] = shape;
  }
  name_slow_ranks(shape_of_rank, step, judgement);
  if (!quiet.empty() || !judgement.findings().empty()) return judgement;
  judgement.add(was_disturbed ? Finding{Cause::noise, "No size was timed twice without a disturbance.",
                                        busy_finding(0).next}
                              : budget_finding("timing"));
  return judgement;
}

Judgement judge_burn_in(const StepCases& step) {
  Judgement judgement = judge_results(step);
  if (!judgement.findings().empty()) return judgement;
  const CaseResult& result = step.cases.front();
  const std::vector<Window>& windows = result.burn_in->windows;
  if (windows.size() < 2) judgement.add(budget_finding("burn-in"));
  if (!windows.empty()) judgement.note_disturbance(median_of(windows, &Window::disturbance));
  if (is_busy(judgement.disturbance()) || result.shared_device) return judgement;
  if (const std::optional<Finding> finding = lasting_slowness(quiet_windows(windows), step))
    judgement.add(*finding);
  return judgement;
}

Finding budget_finding(const std::string& step) {
  return {Cause::budget, fmt::format("The budget ended before the step {} could judge.", step),
          "Run it again with a larger --budget."};
}

Finding error_finding(const std::string& step, const std::string& message) {
  return {Cause::error, fmt::format("{} ended in an error: {}", step, with_full_stop(message)),
          "Mend what the error names, and run it again."};
}

}  // namespace fftbench
