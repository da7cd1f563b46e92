#include "cli/compare/cases.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "bench/measure/disturbance.h"
#include "support/error.h"
#include "support/text.h"

namespace fftbench {
namespace {

using Runs = std::vector<const CaseRun*>;

struct Match {
  Settings key;
  std::array<Runs, 2> sides;  // Old and new.
};

std::string value_of(const Settings& settings, const std::string& key) {
  const auto found = settings.find(key);
  return found == settings.end() ? "unset" : found->second;
}

bool is_under(const std::string& key, const std::string& parent) {
  return key == parent || key.starts_with(parent + ".");
}

// In the order in which the files first have them.
std::vector<Match> match_cases(const std::array<const ResultSet*, 2>& sets,
                               std::vector<std::string> ignored) {
  std::vector<Match> matches;
  std::map<Settings, std::size_t> index;
  std::set<std::string> unused(ignored.begin(), ignored.end());
  ignored.insert(ignored.end(), {"timeout_s", "expect"});  // They change no time.
  for (int side = 0; side < 2; side++) {
    for (const CaseRun& run : sets[side]->runs) {
      Settings key = run.requested;
      for (const std::string& name : ignored) {
        if (std::erase_if(key, [&](const auto& entry) { return is_under(entry.first, name); }) > 0) {
          unused.erase(name);
        }
      }
      const std::size_t at = index.try_emplace(key, matches.size()).first->second;
      if (at == matches.size()) matches.push_back({key});
      matches[at].sides[side].push_back(&run);
    }
  }
  if (!unused.empty()) {
    throw InputError(fmt::format("--ignore {0}: no case sets the key \"{0}\". Name a config key, or ranks",
                                 *unused.begin()));
  }
  return matches;
}

// The keys whose value isn't the same in all.
std::set<std::string> varying_keys(const std::vector<Settings>& all) {
  std::set<std::string> keys;
  for (const Settings& settings : all) {
    for (const auto& [key, value] : settings) {
      if (value != value_of(all.front(), key)) keys.insert(key);
    }
    for (const auto& [key, value] : all.front()) {
      if (!settings.contains(key)) keys.insert(key);
    }
  }
  return keys;
}

std::string values_of(const std::vector<Settings>& all, const std::string& key) {
  std::set<std::string> values;
  for (const Settings& settings : all) values.insert(value_of(settings, key));
  return text::join({values.begin(), values.end()}, " | ");
}

// A line "key: old -> new" for each key that has other values on one side than on the other.
std::vector<std::string> differences(const std::vector<Settings>& old_side,
                                     const std::vector<Settings>& new_side) {
  std::vector<Settings> all = old_side;
  all.insert(all.end(), new_side.begin(), new_side.end());
  std::vector<std::string> lines;
  for (const std::string& key : varying_keys(all)) {
    const std::string before = values_of(old_side, key);
    const std::string after = values_of(new_side, key);
    if (before != after) lines.push_back(fmt::format("{}: {} -> {}", key, before, after));
  }
  return lines;
}

// Without what differs between any two jobs.
std::vector<Settings> lasting_environments(const ResultSet& set) {
  static const std::set<std::string> fleeting{"date",
                                              "command",
                                              "slurm.job_id",
                                              "slurm.step_id",
                                              "slurm.job_name",
                                              "slurm.array_job_id",
                                              "slurm.array_task_id"};
  std::vector<Settings> environments = set.environments;
  for (Settings& settings : environments) {
    std::erase_if(settings, [](const auto& entry) { return fleeting.contains(entry.first); });
  }
  return environments;
}

// The name, the shape and the ranks, then whatever else tells it from the cases that share those.
std::vector<std::string> labels_of(const std::vector<Match>& matches) {
  std::vector<std::string> labels;
  std::map<std::string, std::vector<Settings>> namesakes;
  for (const Match& match : matches) {
    std::vector<std::string> words;
    for (const char* key : {"name", "shape"}) {
      if (match.key.contains(key)) words.push_back(match.key.at(key));
    }
    if (match.key.contains("ranks")) words.push_back("ranks=" + match.key.at("ranks"));
    if (match.key.contains("wire") && match.key.at("wire") != "exact") {
      words.push_back("wire=" + match.key.at("wire"));
    }
    namesakes[labels.emplace_back(text::join(words, " "))].push_back(match.key);
  }
  std::map<std::string, std::set<std::string>> telling_keys;
  for (const auto& [label, keys] : namesakes) telling_keys[label] = varying_keys(keys);
  for (std::size_t i = 0; i < matches.size(); i++) {
    for (const std::string& key : telling_keys[labels[i]]) {
      labels[i] += fmt::format(" {}={}", key, value_of(matches[i].key, key));
    }
  }
  return labels;
}

Runs runs_that(bool (CaseRun::*did)() const, Runs runs) {
  std::erase_if(runs, [&](const CaseRun* run) { return !(run->*did)(); });
  return runs;
}

// Busy jobs count only where there are no others.
std::vector<JobSamples> samples_of(const Runs& runs, const std::string& direction) {
  std::vector<JobSamples> jobs;
  for (const CaseRun* run : runs) {
    if (run->samples.contains(direction)) jobs.push_back(run->samples.at(direction));
  }
  const auto was_busy = [](const JobSamples& job) { return is_busy(job.disturbance); };
  if (!std::ranges::all_of(jobs, was_busy)) std::erase_if(jobs, was_busy);
  return jobs;
}

std::vector<Settings> circumstances_of(const Runs& runs) {
  std::vector<Settings> all;
  for (const CaseRun* run : runs) {
    Settings& settings = all.emplace_back(run->resolved);
    settings["status"] = run->status;
    // These follow from the time itself.
    settings.erase("warmup");
    settings.erase("iterations");
  }
  return all;
}

Finding doubt_about(const Change& change) {
  if (is_busy(change.disturbance)) return busy_finding(change.disturbance);
  return {Cause::noise, "The noise is too large to tell whether it is slower.",
          "Give three or more runs of each side, taken in turns, to --old and --new."};
}

void compare_times(const Runs& old_runs, const Runs& new_runs, double threshold, CaseComparison& result) {
  for (const char* direction : {"forward", "inverse", "apply"}) {
    const std::vector<JobSamples> before = samples_of(old_runs, direction);
    const std::vector<JobSamples> after = samples_of(new_runs, direction);
    if (before.empty()) continue;
    if (after.empty()) {
      result.verdict = Verdict::missing;
      result.reason = fmt::format("the new results have no {} time", direction);
      continue;
    }
    const Change change = estimate_change(before, after);
    const Trend trend = trend_of(change, threshold);
    result.changes.push_back(
        {direction, change, trend, static_cast<int>(before.size()), static_cast<int>(after.size())});
    if (trend == Trend::noisy) result.doubt = doubt_about(change);
    if (trend == Trend::slower) result.verdict = Verdict::slower;
    if (trend == Trend::faster && result.verdict == Verdict::same) result.verdict = Verdict::faster;
  }
  result.notes = differences(circumstances_of(old_runs), circumstances_of(new_runs));
}

CaseComparison judge(const Match& match, double threshold) {
  const Runs old_ran = runs_that(&CaseRun::ran, match.sides[0]);
  const Runs new_ran = runs_that(&CaseRun::ran, match.sides[1]);
  const Runs old_failed = runs_that(&CaseRun::failed, match.sides[0]);
  const Runs new_failed = runs_that(&CaseRun::failed, match.sides[1]);
  const std::size_t old_tries = old_ran.size() + old_failed.size();
  const std::size_t new_tries = new_ran.size() + new_failed.size();

  CaseComparison result;
  if (!old_ran.empty() && !new_ran.empty()) compare_times(old_ran, new_ran, threshold, result);
  if (match.sides[1].empty() && match.sides[0].front()->is_accepts_choice) {
    result.doubt = {Cause::budget, "The new run of accept did not time this size.",
                    "Run `fftbench accept` with the same --budget on both sides."};
  } else if (match.sides[1].empty()) {
    result.verdict = Verdict::missing;
    result.reason = "it isn't in the new results";
  } else if (new_tries == 0) {
    result.verdict = old_tries == 0 ? Verdict::skipped : Verdict::missing;
    result.reason = (old_tries == 0 ? "" : "it is skipped now: ") + match.sides[1].front()->reason;
  } else if (!new_failed.empty()) {
    const bool worse = old_tries == 0 || new_failed.size() * old_tries > old_failed.size() * new_tries;
    if (worse) result.verdict = Verdict::newly_failing;
    if (!is_regression(result.verdict)) result.verdict = Verdict::still_failing;
    if (new_tries > 1) result.reason = fmt::format("failed in {} of {} jobs: ", new_failed.size(), new_tries);
    result.reason += new_failed.front()->reason;
  } else if (old_tries == 0) {
    result.verdict = Verdict::added;
  } else if (!old_failed.empty() && !is_regression(result.verdict)) {
    result.verdict = Verdict::fixed;
  }
  const auto has_doubt = [](const CaseRun* run) { return run->doubt.has_value(); };
  if (!new_ran.empty() && std::ranges::all_of(new_ran, has_doubt)) result.doubt = new_ran.front()->doubt;
  if (is_regression(result.verdict)) result.doubt.reset();
  if (result.doubt) {
    result.verdict = Verdict::inconclusive;
    result.reason = result.doubt->reason;
  }
  return result;
}

void add_findings(const CaseComparison& entry, Judgement& judgement) {
  if (is_regression(entry.verdict)) {
    const bool is_slower = entry.verdict == Verdict::slower;
    double ratio = 0;
    for (const DirectionChange& each : entry.changes) ratio = std::max(ratio, each.change.ratio());
    judgement.add(
        {Cause::regression,
         with_full_stop(
             fmt::format("{} is {}: {}", entry.label, name_of(entry.verdict),
                         is_slower ? fmt::format("it takes {:.2f} times as long", ratio) : entry.reason)),
         "Look for the cause among the differences between the environments, then run the case again."});
  }
  if (!entry.doubt) return;
  for (const DirectionChange& each : entry.changes) judgement.note_disturbance(each.change.disturbance);
  if (is_busy(judgement.disturbance()) && entry.doubt->cause == Cause::busy) return;
  judgement.add(
      {entry.doubt->cause, fmt::format("{}: {}", entry.label, entry.doubt->reason), entry.doubt->next});
}

[[noreturn]] void refuse_disjoint(const std::vector<Match>& matches) {
  std::array<std::vector<Settings>, 2> keys;
  for (const Match& match : matches) keys[match.sides[0].empty() ? 1 : 0].push_back(match.key);
  if (keys[0].empty() || keys[1].empty()) {
    throw InputError(fmt::format("no case matches: the {} results hold none. Run their job again",
                                 keys[0].empty() ? "old" : "new"));
  }
  throw InputError(
      fmt::format("no case matches, by what was requested and by ranks. The first cases differ in {}. "
                  "Compare runs of one "
                  "config on equal rank counts, or pass --ignore KEY",
                  text::printable(text::join(differences({keys[0].front()}, {keys[1].front()}), "; "))));
}

}  // namespace

std::string name_of(Verdict verdict) {
  constexpr std::array names{"same",          "faster",        "slower", "inconclusive", "missing",
                             "newly failing", "still failing", "fixed",  "skipped",      "added"};
  return names[static_cast<int>(verdict)];
}

bool is_regression(Verdict verdict) {
  return verdict == Verdict::slower || verdict == Verdict::missing || verdict == Verdict::newly_failing;
}

Comparison compare_results(const ResultSet& old_set, const ResultSet& new_set, double threshold,
                           const std::vector<std::string>& ignored) {
  const std::vector<Match> matches = match_cases({&old_set, &new_set}, ignored);
  const auto one_sided = [](const Match& match) { return match.sides[0].empty() || match.sides[1].empty(); };
  if (std::all_of(matches.begin(), matches.end(), one_sided)) refuse_disjoint(matches);

  Comparison comparison;
  const std::vector<std::string> labels = labels_of(matches);
  for (std::size_t i = 0; i < matches.size(); i++) {
    comparison.cases.emplace_back(judge(matches[i], threshold)).label = labels[i];
    add_findings(comparison.cases.back(), comparison.judgement);
  }
  comparison.environment_differences =
      differences(lasting_environments(old_set), lasting_environments(new_set));
  return comparison;
}

}  // namespace fftbench
