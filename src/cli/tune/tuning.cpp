#include "cli/tune/tuning.h"

#include "bench/case/run_case.h"
#include "bench/input/case_data.h"
#include "bench/job/console.h"
#include "bench/job/watchdog.h"
#include "bench/measure/disturbance.h"
#include "bench/result/judgement.h"
#include "cli/tune/candidates.h"
#include "engine/choice.h"
#include "support/text.h"

namespace fftbench {
namespace {

// Without what only a real run wants.
Config bare_config(Config config) {
  config.baselines.clear();
  config.save.reset();
  config.duration_s.reset();
  config.expect = {};
  config.warmup.reset();
  config.iterations.reset();
  return config;
}

std::string settings_text(const Request& request) {
  const std::array<std::string, 4> values = tuned_values(request);
  std::string backend = request.backend ? name_of(*request.backend) : "auto";
  if (request.between_nodes) backend += " --set between_nodes=" + name_of(*request.between_nodes);
  if (request.combine) backend += fmt::format(" --set combine={}", *request.combine);
  return fmt::format("--set pdims={} --set backend={} --set engine={} --set chunks={}", values[0], backend,
                     values[2], values[3]);
}

// Those that no request leaves to the search, and that all give the same value.
std::vector<std::string> fixed_keys(const std::vector<Config>& requests) {
  std::vector<std::string> keys;
  for (const char* key : {"pdims", "backend", "engine", "chunks"}) {
    const Json value = config_json(requests.front())[key];
    const auto is_same = [&](const Config& request) { return config_json(request)[key] == value; };
    if (value != "auto" && std::ranges::all_of(requests, is_same)) keys.emplace_back(key);
  }
  return keys;
}

// One search. Every member is collective, and decides only on figures that all ranks share.
class Tuning {
 public:
  Tuning(std::vector<Config> requests, Job& job, double budget_s, ProgressMeter& meter)
      : job_(job), budget_s_(budget_s), meter_(meter) {
    set_timeout(requests.front().timeout_s);
    CaseData data;
    job.world().together([&] { data = describe_case(requests.front()); });
    const Request& described = data.config.request;
    for (Config& config : requests) {
      // What a file's header says is spelled out, since the library reads no file.
      Request& request = config.request;
      request.shape = described.shape;
      request.batch = described.batch;
      request.real = described.real;
      request.real_to_real = described.real_to_real;
      request.kernel_shape = described.kernel_shape;
      request.axes = described.axes;
    }
    const Resources resources = job_resources(job, described.device != DeviceKind::cpu);
    try {
      candidates_ = list_candidates(requests, data.problem, resources);
    } catch (const Error& refusal) {
      first_refusal_ = refusal;
    }
    for (const Candidate& candidate : candidates_) trials_.push_back({candidate.levels});
    remarks_.resize(candidates_.size());
    intervals_s_.resize(candidates_.size());
    fixed_keys_ = fixed_keys(requests);
  }

  Tuned run() {
    Tuned tuned{.refusal = time_candidates(), .disturbance = disturbance_};
    if (tuned.refusal) return tuned;
    const std::optional<std::size_t> winner = validate_winner();
    tuned.code = code_;
    tuned.report = report();
    tuned.ranking = ranking_json();
    if (!winner) return tuned;
    tuned.winner = candidates_[*winner].config;
    tuned.report += fmt::format("Best: {}\n", settings_text(tuned.winner->request));
    tuned.time_s = trials_[*winner].time_s();
    if (std::ranges::count(ranking(trials_), 0U) == 0) return tuned;
    tuned.default_s = trials_.front().time_s();
    tuned.default_is_tied = is_tied(0);
    return tuned;
  }

 private:
  // Gives the first refusal if no candidate can run.
  std::optional<Error> time_candidates() {
    const DisturbanceWatch disturbance;
    search(trials_, budget_s_,
           {[&](std::size_t index, bool finalist) { return visit(index, finalist); },
            [&] { return elapsed_s(); }});
    search_s_ = elapsed_s();
    disturbance_ = job_.world().max(disturbance.share());
    return ranking(trials_).empty() ? first_refusal_ : std::nullopt;
  }

  // The fastest candidate that passes validation. A fault in all would otherwise cost a validation of each.
  std::optional<std::size_t> validate_winner() {
    constexpr int most_failures = 5;
    int failures = 0;
    for (const std::size_t index : ranking(trials_)) {
      Config config = bare_config(candidates_[index].config);
      if (config.validate == Validate::none) config.validate.reset();
      config.warmup = 1;
      config.iterations = 3;
      tell("validating " + settings_text(config.request));
      const CaseResult result = run_case(config, job_, {.details = false});
      if (result.status == Status::passed) {
        for (const std::string& warning : result.warnings) tell("warning: " + warning);
        remarks_[index] = "chosen; passed validation (" + name_of(result.validation.method) + ")";
        return index;
      }
      remarks_[index] = result.status == Status::failed ? "FAILED validation" : "could not be validated";
      tell(fmt::format("warning: {}, so it is passed over: {}", remarks_[index], result.reason));
      code_ = graver(code_, result.code == ExitCode::passed ? ExitCode::machine : result.code);
      if (++failures == most_failures) break;
    }
    return std::nullopt;
  }

  std::string report() const {
    const std::vector<std::size_t> ranked = ranking(trials_);
    std::vector<text::Row> rows{
        {"place", "pdims", "backend", "engine", "chunks", "time", "interval", "ratio", "visits", ""}};
    const auto row_of = [&](const std::string& place, std::size_t index, const text::Row& rest) {
      const std::array<std::string, 4> values = tuned_values(candidates_[index].config.request);
      text::Row row{place, values[0], values[1], values[2], values[3]};
      row.insert(row.end(), rest.begin(), rest.end());
      return row;
    };
    for (const std::size_t index : ranked) {
      const Trial& trial = trials_[index];
      rows.push_back(
          row_of(std::to_string(rows.size()), index,
                 {text::seconds(trial.time_s()),
                  text::seconds(interval_s(index)[0]) + " to " + text::seconds(interval_s(index)[1]),
                  fmt::format("{:.2f}", trial.time_s() / trials_[ranked[0]].time_s()),
                  std::to_string(trial.visits_s.size()), remarks_[index]}));
    }
    for (std::size_t index = 0; index < trials_.size(); index++) {
      if (trials_[index].refused) rows.push_back(row_of("-", index, {remarks_[index]}));
    }
    const std::size_t untried = trials_.size() + 1 - rows.size();
    return heading() + text::table(rows, "rlllrrrrrl") + advice() +
           fmt::format("Timed {} of {} in {:.1f} s.{}\n", ranked.size(),
                       text::counted(std::ssize(trials_), "candidate"), search_s_,
                       untried > 0 ? " A larger --budget would try the rest." : "");
  }

  Json ranking_json() const {
    Json places = Json::array();
    for (const std::size_t index : ranking(trials_)) {
      places.push_back({{"time_s", trials_[index].time_s()},
                        {"interval_s", interval_s(index)},
                        {"visits_s", trials_[index].visits_s},
                        {"tied", is_tied(index)},
                        {"remark", remarks_[index]},
                        {"config", config_json(candidates_[index].config)}});
    }
    return {{"ranks", job_.world().size()}, {"candidates", trials_.size()},  {"disturbance", disturbance_},
            {"fixed", fixed_keys_},         {"leaders_tied", leaders() > 1}, {"ranking", places}};
  }

  // Visits differ by more than their samples suggest, so where there are enough, they give the interval.
  std::array<double, 2> interval_s(std::size_t index) const {
    const std::vector<double>& visits_s = trials_[index].visits_s;
    return visits_s.size() >= 3 ? summarize(visits_s).ci95_s : intervals_s_[index];
  }

  bool is_tied(std::size_t index) const {
    return interval_s(index)[0] <= interval_s(ranking(trials_).front())[1];
  }
  Index leaders() const {
    return std::ranges::count_if(ranking(trials_), [&](std::size_t index) { return is_tied(index); });
  }

  std::string advice() const {
    std::string lines = is_busy(disturbance_) ? busy_finding(disturbance_).reason + "\n" : "";
    if (leaders() > 1)
      lines += fmt::format("The leader can't be told apart from {}, since their intervals overlap.\n",
                           text::counted(leaders() - 1, "other"));
    if (!fixed_keys_.empty()) {
      lines +=
          fmt::format("Fixed by the config, and so not searched: {}. To search one, pass --set {}=auto.\n",
                      text::join(fixed_keys_, ", "), fixed_keys_.front());
    }
    return lines;
  }

  std::string heading() const {
    const Config& config = candidates_.front().config;
    std::vector<std::string> extents;
    for (const Index extent : config.request.shape) extents.push_back(std::to_string(extent));
    return fmt::format("{}: {}{} on {} ({}){}. {}\n", text::printable(config.name),
                       name_of(config.request.workload),
                       extents.empty() ? "" : " of " + text::join(extents, "x"),
                       text::counted(job_.world().size(), "rank"), name_of(config.request.device.value()),
                       config.request.wire ? fmt::format(", wire {}", *config.request.wire) : "",
                       config.request.workload == Workload::fft ? "A time is forward plus inverse."
                                                                : "A time is one application.");
  }

  double elapsed_s() const { return job_.world().max(watch_.seconds()); }

  void tell(const std::string& message) const {
    if (job_.world().is_root()) print_note(message);
  }

  std::optional<Visit> visit(std::size_t index, bool finalist) {
    Config config = bare_config(candidates_[index].config);
    config.validate = Validate::none;
    config.inject.reset();
    meter_.begin((finalist ? "again " : "trying ") + settings_text(config.request));
    const double share_s = std::clamp(budget_s_ / 4 / static_cast<double>(candidates_.size()), 0.01, 0.2);
    const CaseResult result = run_case(config, job_,
                                       {.details = false,
                                        .progress = false,
                                        .sampling_s = finalist ? 1.5 * share_s : share_s,
                                        .fewest_samples = finalist ? 5 : 3});
    if (result.timing.empty() || result.status == Status::error) {
      remarks_[index] = "can't run: " + text::printable(result.reason);
      if (!first_refusal_) first_refusal_ = Error(result.code, result.reason);
      return std::nullopt;
    }
    constexpr double shortest_s = 1e-9;
    const double time_s = std::max(job_.world().max(total_median_s(result.timing)), shortest_s);
    double min_s = 0;
    std::array<double, 2> ends_s{};
    for (const auto& [direction, timing] : result.timing) {
      min_s += timing.min_s;
      ends_s = {ends_s[0] + timing.ci95_s[0], ends_s[1] + timing.ci95_s[1]};
    }
    auto& [low_s, high_s] = intervals_s_[index];
    low_s = finalist ? std::min(low_s, ends_s[0]) : ends_s[0];
    high_s = std::max(high_s, ends_s[1]);
    return Visit{time_s, std::max(job_.world().max(min_s), shortest_s)};
  }

  Job& job_;
  double budget_s_;
  ProgressMeter& meter_;
  double search_s_ = 0;
  double disturbance_ = 0;
  Stopwatch watch_;
  std::vector<Candidate> candidates_;
  std::vector<Trial> trials_;
  std::vector<std::string> remarks_;
  std::vector<std::array<double, 2>> intervals_s_;  // Around those of all its visits' samples.
  std::vector<std::string> fixed_keys_;
  std::optional<Error> first_refusal_;
  ExitCode code_ = ExitCode::passed;
};

}  // namespace

Tuned tune_problem(const std::vector<Config>& requests, Job& job, double budget_s, ProgressMeter& meter) {
  return Tuning(requests, job, budget_s, meter).run();
}

}  // namespace fftbench
