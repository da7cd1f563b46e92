#include "bench/result/table.h"

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "bench/result/judgement.h"
#include "support/text.h"

namespace fftbench {
namespace {

std::string shape_cell(const Request& request) {
  std::vector<std::string> extents;
  for (const Index extent : request.shape) extents.push_back(std::to_string(extent));
  const Index batch = request.batch.value_or(1);
  return (batch > 1 ? fmt::format("{} of ", batch) : "") + text::join(extents, "x");
}

std::string kind_cell(const Request& request) {
  const auto brief = [](Scalar scalar) { return fmt::format("f{}", 8 * bytes_of(scalar)); };
  const bool real = request.real.value_or(true);
  std::string cell = request.workload == Workload::fft ? transform_name(request)
                                                       : name_of(request.workload) + (real ? "" : " complex");
  cell += variant_text(request);
  cell += " " + brief(request.precision.value_or(Scalar::float32));
  return request.wire ? fmt::format("{} wire {}", cell, *request.wire) : cell;
}

std::string engine_cell(const Request& request) {
  if (request.workload == Workload::transpose || request.workload == Workload::halo) return "-";
  std::vector<std::string> names;
  for (const Engine engine : request.engine) names.push_back(name_of(engine));
  return names.empty() ? "auto" : text::join(names, ",");
}

template <class Choice>
std::string choice_cell(const std::optional<Choice>& choice) {
  return choice ? name_of(*choice) : "auto";
}

std::string pdims_cell(const Request& request) {
  const auto entry = [&](int i) { return request.pdims[i] ? std::to_string(*request.pdims[i]) : "auto"; };
  return request.pdims[0] || request.pdims[1] ? entry(0) + "x" + entry(1) : "auto";
}

bool has_unreliable(const Timings& timings) {
  return std::ranges::any_of(timings, [](const auto& entry) { return is_unreliable(entry.second); });
}

// The two medians, the wider half of their intervals, the rate and the error.
void add_figures(text::Row& row, const Timings& timings, double flops, const ValidationResult& validation) {
  double spread = 0;
  for (const auto& [direction, timing] : timings) {
    spread =
        std::max({spread, timing.ci95_s[1] / timing.median_s - 1, 1 - timing.ci95_s[0] / timing.median_s});
  }
  for (std::size_t i = 0; i < 2; i++) {
    row.push_back(i < timings.size() ? text::seconds(timings[i].second.median_s) : "-");
  }
  const bool has_spread = !timings.empty() && timings.front().second.samples_s.size() > 1;
  row.push_back(has_spread ? fmt::format("{:.0f}%{}", 100 * spread, has_unreliable(timings) ? "?" : "")
                           : "-");
  row.push_back(flops > 0 && !timings.empty()
                    ? text::three_digits(flops / timings.front().second.median_s / 1e9)
                    : "-");
  const std::optional<Check>& check = validation.forward;
  row.push_back(!check ? "-" : check->rel_l2 == 0 ? "0" : fmt::format("{:.1e}", check->rel_l2));
}

bool took_turns(const CaseResult& result) {
  return !result.timing.empty() && (result.shared_core || result.shared_device);
}

bool in_cache(const CaseResult& result) { return result.limit && result.limit->fits_in_cache; }

text::Row case_row(const CaseResult& result, const std::vector<std::string>& keys) {
  const Request& request = result.config.request;
  text::Row row{case_label(result.requested, keys),
                shape_cell(request),
                kind_cell(request),
                choice_cell(request.device),
                pdims_cell(request),
                choice_cell(request.backend) + (result.staged ? " staged" : ""),
                engine_cell(request)};
  add_figures(row, result.timing, result.flops, result.validation);
  row.push_back(name_of(result.status) + (took_turns(result) ? " *" : "") + (in_cache(result) ? " ^" : "") +
                (result.was_busy() ? " !" : ""));
  return row;
}

text::Row baseline_row(const BaselineResult& baseline, const CaseResult& result) {
  const std::string name = "  " + text::printable(baseline.asked.name);
  if (baseline.timing.empty()) return {name + " skipped: " + baseline.reason};
  text::Row row{
      name, "", "", baseline.on_gpu ? "gpu" : "cpu", fmt::format("{}x{}", baseline.grid[0], baseline.grid[1]),
      "",   ""};
  add_figures(row, baseline.timing, result.flops, baseline.validation);
  row.push_back(name_of(baseline.status));
  return row;
}

bool has_speedup(const BaselineResult& baseline) {
  return !baseline.timing.empty() && baseline.status != Status::failed;
}

double speedup(const BaselineResult& baseline, const CaseResult& result, std::size_t direction) {
  return baseline.timing[direction].second.median_s / result.timing[direction].second.median_s;
}

text::Row speedup_row(const BaselineResult& baseline, const CaseResult& result) {
  text::Row row{"  our speed-up", "", "", "", "", "", "", "", "", "", "", "", ""};
  constexpr std::size_t first_time_column = 7;
  for (std::size_t i = 0; i < baseline.timing.size(); i++) {
    row[first_time_column + i] = fmt::format("{:.2f}x", speedup(baseline, result, i));
  }
  std::vector<std::string> notes;
  if (&baseline == best_baseline(result) && std::ranges::count_if(result.baselines, has_speedup) > 1)
    notes.emplace_back("over the best baseline");
  if (baseline.idle_ranks > 0)
    notes.push_back(fmt::format("it leaves {} of {} ranks idle", baseline.idle_ranks, result.ranks));
  row.back() = text::join(notes, "; ");
  return row;
}

// The fastest first, and those without a time last.
std::vector<const BaselineResult*> by_speed(const CaseResult& result) {
  std::vector<const BaselineResult*> baselines;
  for (const BaselineResult& baseline : result.baselines) baselines.push_back(&baseline);
  std::ranges::stable_sort(baselines, std::less(), [](const BaselineResult* baseline) {
    return has_speedup(*baseline) ? total_median_s(baseline->timing) : HUGE_VAL;
  });
  return baselines;
}

struct Tally {
  int cases = 0;
  int idle_cases = 0;
  std::vector<double> speedups;

  void add(const BaselineResult& baseline, const CaseResult& result) {
    cases++;
    if (baseline.idle_ranks > 0) idle_cases++;
    for (std::size_t i = 0; i < baseline.timing.size(); i++) speedups.push_back(speedup(baseline, result, i));
  }

  std::string line(const std::string& name) const {
    if (cases < 2) return {};
    double mean_log = 0;
    for (const double value : speedups) mean_log += std::log(value) / static_cast<double>(speedups.size());
    const auto [least, most] = std::ranges::minmax(speedups);
    return fmt::format(
        "Our speed-up over {} in {} cases: geometric mean {:.2f}x, from {:.2f}x to {:.2f}x.{}\n", name, cases,
        std::exp(mean_log), least, most,
        idle_cases == 0 ? "" : fmt::format(" It leaves ranks idle in {} of them.", idle_cases));
  }
};

// Over the cases and their directions: against each case's best baseline, and then against each baseline.
std::string overall_speedups(const std::vector<CaseResult>& results) {
  Tally best;
  std::map<std::string, Tally> tallies;
  for (const CaseResult& result : results) {
    if (result.status == Status::failed || best_baseline(result) == nullptr) continue;
    best.add(*best_baseline(result), result);
    for (const BaselineResult& baseline : result.baselines) {
      if (has_speedup(baseline)) tallies[baseline.asked.name].add(baseline, result);
    }
  }
  std::string lines = tallies.size() > 1 ? best.line("the best baseline") : "";
  for (const auto& [name, tally] : tallies) lines += tally.line(text::printable(name));
  return lines;
}

std::string footnotes(const std::vector<CaseResult>& results) {
  std::set<std::string> conventions;
  for (const CaseResult& result : results) conventions.insert(result.flop_convention);
  conventions.erase("");
  std::string notes;
  if (std::ranges::any_of(results, &CaseResult::was_busy)) {
    const Finding busy =
        busy_finding(*std::ranges::max_element(results, std::less(), &CaseResult::disturbance)->disturbance);
    notes += fmt::format("! {} {}\n", busy.reason, busy.next);
  }
  if (!conventions.empty()) {
    notes += fmt::format("Medians of the slowest rank; +- is their 95% interval. GFLOP/s counts {}.\n",
                         text::join({conventions.begin(), conventions.end()}, " or "));
  }
  if (std::ranges::any_of(results, [](const CaseResult& result) {
        return has_unreliable(result.timing) ||
               std::ranges::any_of(result.baselines, has_unreliable, &BaselineResult::timing);
      })) {
    notes += "? This median is unreliable. Raise iterations, or run on a quiet machine.\n";
  }
  if (std::any_of(results.begin(), results.end(), took_turns)) {
    notes += "* Ranks shared a core or a GPU, so these times say nothing about a cluster.\n";
  }
  if (std::any_of(results.begin(), results.end(), in_cache)) {
    notes += "^ The field fits in cache, so a larger one may be slower per point.\n";
  }
  return notes;
}

}  // namespace

std::vector<std::string> varying_keys(const std::vector<Config>& cases) {
  const Json first = config_json(cases.front());
  std::set<std::string> differing;
  for (const Config& config : cases) {
    const Json other = config_json(config);
    for (auto item = first.begin(); item != first.end(); ++item) {
      if (other[item.key()] != *item) differing.insert(item.key());
    }
  }
  differing.erase("name");
  differing.erase("save");
  return {differing.begin(), differing.end()};
}

std::string settings_text(const Config& config, const std::vector<std::string>& keys) {
  const Json json = config_json(config);
  std::vector<std::string> settings;
  for (const std::string& key : keys) {
    if (json[key].is_null()) continue;
    settings.push_back(key + "=" + json_text(json[key]));
    std::erase(settings.back(), '"');
  }
  return text::join(settings, " ");
}

std::string case_label(const Config& config, const std::vector<std::string>& keys) {
  const std::string settings = settings_text(config, keys);
  return text::printable(config.name) + (settings.empty() ? "" : " " + settings);
}

std::string results_table(const std::vector<CaseResult>& results, const std::vector<std::string>& keys) {
  std::vector<std::string> unshown = keys;
  for (const char* key : {"shape", "batch", "workload", "transform", "precision", "wire", "device", "pdims",
                          "backend", "engine", "baselines"}) {
    std::erase(unshown, key);
  }
  const auto ffts = std::count_if(results.begin(), results.end(), [](const CaseResult& result) {
    return result.config.request.workload == Workload::fft;
  });
  const char* first_time = ffts == std::ssize(results) ? "forward" : ffts == 0 ? "apply" : "fwd/apply";
  std::vector<text::Row> rows{{"case", "shape", "kind", "device", "pdims", "backend", "engine", first_time,
                               "inverse", "+-", "GFLOP/s", "error", "status"}};
  for (const CaseResult& result : results) {
    rows.push_back(case_row(result, unshown));
    if (result.status != Status::passed && result.status != Status::unvalidated) {
      rows.push_back({"  " + result.reason + " " + result.next});
    }
    for (const BaselineResult* baseline : by_speed(result)) {
      rows.push_back(baseline_row(*baseline, result));
      if (has_speedup(*baseline)) rows.push_back(speedup_row(*baseline, result));
    }
  }
  return text::table(rows, "lllllllrrrrrl") + overall_speedups(results) + footnotes(results);
}

}  // namespace fftbench
