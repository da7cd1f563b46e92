// A case's result as JSON. The figures that follow from others, such as rates, are worked out here.
#include <cmath>
#include <nlohmann/json.hpp>

#include "bench/input/case_data.h"
#include "bench/result/case_result.h"

namespace fftbench {
namespace {

Json figure(std::optional<double> value) { return value && std::isfinite(*value) ? Json(*value) : Json(); }

Json complex_json(std::complex<double> value) {
  return Json::array({figure(value.real()), figure(value.imag())});
}

template <class Item, class Convert>
Json list_json(const std::vector<Item>& items, const Convert& convert) {
  Json json = Json::array();
  for (const Item& item : items) json.push_back(convert(item));
  return json;
}

Json timing_json(const Timing& timing) {
  Json json;
  json["median_s"] = timing.median_s;
  json["ci95_s"] = timing.ci95_s;
  json["min_s"] = timing.min_s;
  if (is_unreliable(timing)) json["unreliable"] = true;
  json["samples_s"] = timing.samples_s;
  return json;
}

template <class Convert>
Json by_direction(const Timings& timings, const Convert& convert) {
  Json json = Json::object();
  for (const auto& entry : timings) json[name_of(entry.first)] = convert(entry.first, entry.second);
  return json;
}

Json timings_json(const Timings& timings) {
  return by_direction(timings, [](Direction, const Timing& timing) { return timing_json(timing); });
}

Json check_json(const Check& check, const Config& config) {
  Json json;
  json["passed"] = check.passed;
  if (!check.passed) json["reason"] = check.reason;
  json["rel_l2"] = figure(check.rel_l2);
  json["max_abs"] = figure(check.max_abs);
  json["max_rel"] = figure(check.max_rel);
  if (check.worst) {
    Json& worst = json["worst"];
    worst["index"] = written_output_index(check.worst->index, config.request);
    worst["rank"] = check.worst->rank;
    worst["found"] = complex_json(check.worst->found);
    worst["expected"] = complex_json(check.worst->expected);
  }
  return json;
}

Json validation_json(const ValidationResult& validation, const Config& config) {
  Json json;
  json["method"] = name_of(validation.method);
  if (!validation.forward) return json;
  json["tolerance"] = validation.tolerance;
  json["checks"] = validation.checks;
  json["forward"] = check_json(*validation.forward, config);
  if (validation.roundtrip) json["roundtrip"] = check_json(*validation.roundtrip, config);
  return json;
}

Json phase_json(const PhaseResult& phase) {
  Json json;
  json["name"] = phase.name;
  json["direction"] = name_of(phase.direction);
  json["median_s"] = phase.median_s;
  json["bytes"] = phase.memory_bytes > 0 ? phase.memory_bytes : phase.exchanged_bytes;
  json["memory_bytes"] = phase.memory_bytes;
  json["exchanged_bytes"] = phase.exchanged_bytes;
  return json;
}

Json stages_json(const StageTimes& stages) {
  Json json;
  json["plan"] = stages.plan_s;
  json["generate"] = stages.generate_s;
  json["warmup"] = stages.warmup_s;
  json["reference"] = stages.reference_s;
  json["check"] = stages.check_s;
  json["baselines"] = stages.baselines_s;
  json["total"] = stages.total_s;
  return json;
}

Json rank_json(const RankResult& rank) {
  Json json;
  json["host"] = rank.host;
  json["device"] = rank.device;
  json["compute_s"] = rank.compute_s;
  json["wait_s"] = rank.wait_s;
  return json;
}

Json memory_json(const MemoryResult& memory) {
  Json json;
  json["planned_bytes"] = memory.planned_bytes;
  json["peak_bytes"] = memory.peak_bytes;
  json["staging_bytes"] = memory.staging_bytes;
  json["local_field_bytes"] = memory.local_field_bytes;
  return json;
}

Json baseline_json(const BaselineResult& baseline, const CaseResult& result) {
  Json json;
  json["name"] = baseline.asked.name;
  json["status"] = name_of(baseline.status);
  if (baseline.status != Status::passed) json["reason"] = baseline.reason;
  json["timing"] = timings_json(baseline.timing);
  if (baseline.status == Status::skipped) return json;
  json["library"] = baseline.library;
  json["settings"] = baseline.settings;
  json["pdims"] = baseline.grid;
  json["idle_ranks"] = baseline.idle_ranks;
  json["plan_s"] = baseline.plan_s;
  json["validation"] = validation_json(baseline.validation, result.config);
  json["speedup"] = by_direction(baseline.timing, [&](Direction direction, const Timing& theirs) {
    const Timing* ours = find_timing(result.timing, direction);
    return ours == nullptr ? Json() : figure(theirs.median_s / ours->median_s);
  });
  return json;
}

Json burn_in_json(const BurnInResult& burn_in) {
  const auto window_json = [](const Window& window) {
    return Json{{"start_s", window.start_s},
                {"end_s", window.end_s},
                {"rounds", window.rounds},
                {"round_s", window.round_s},
                {"slowest_rank", window.slowest_rank},
                {"disturbance", window.disturbance}};
  };
  const auto spell_json = [](const Spell& spell) {
    return Json{
        {"start_s", spell.start_s}, {"end_s", spell.end_s}, {"factor", spell.factor}, {"rank", spell.rank}};
  };
  return {{"duration_s", burn_in.duration_s},
          {"rounds", burn_in.rounds},
          {"drift", drift(burn_in.windows)},
          {"slow_spells", list_json(slow_spells(burn_in.windows), spell_json)},
          {"windows", list_json(burn_in.windows, window_json)}};
}

Json rates_json(const CaseResult& result) {
  Json json;
  json["flop_convention"] = result.flop_convention;
  json["flops"] = result.flops;
  json["gflops"] = by_direction(result.timing, [&](Direction, const Timing& timing) {
    return figure(result.flops / timing.median_s / 1e9);
  });
  return json;
}

Json distance_json(const Timings& timings, double least_s) {
  return by_direction(timings,
                      [&](Direction, const Timing& timing) { return figure(timing.median_s / least_s); });
}

Json exchange_json(const ExchangeResult& exchange, const Timings& timings) {
  const auto add_bandwidths = [&](Json& to, double seconds) {
    to["bandwidth_bytes_per_s"] = figure(static_cast<double>(exchange.bytes_with_own) / seconds);
    to["bus_bandwidth_bytes_per_s"] = figure(static_cast<double>(exchange.bytes) / seconds);
  };
  Json json;
  json["bytes"] = exchange.bytes;
  json["saved_bytes"] = exchange.saved_bytes;
  json["time_s"] = exchange.seconds;
  add_bandwidths(json, exchange.seconds);
  if (exchange.raw_all_to_all) {
    Json& raw = json["raw_all_to_all"];
    raw["backend"] = exchange.raw_backend;
    raw["timing"] = timing_json(*exchange.raw_all_to_all);
    add_bandwidths(raw, exchange.raw_all_to_all->median_s);
    raw["distance"] = distance_json(timings, exchange.raw_all_to_all->median_s);
  }
  return json;
}

Json limit_json(const LimitResult& limit, const Timings& timings) {
  const double two_copies_s = 2 * limit.copy.median_s;
  Json json;
  json["copy"] = timing_json(limit.copy);
  json["two_copies_s"] = two_copies_s;
  json["distance"] = distance_json(timings, two_copies_s);
  json["fits_in_cache"] = limit.fits_in_cache;
  return json;
}

Json reproducer_json(const Reproducer& reproducer) {
  Json json;
  json["config"] = config_json(reproducer.config);
  json["command"] = reproducer.command;
  json["versions"] = Json::object();
  for (const auto& entry : reproducer.versions) json["versions"][entry.first] = entry.second;
  return json;
}

}  // namespace

Json result_json(const CaseResult& result) {
  Json json;
  json["requested"] = config_json(result.requested);
  json["config"] = config_json(result.config);
  json["ranks"] = result.ranks;
  json["nodes"] = result.nodes;
  json["shared_device"] = result.shared_device;
  json["shared_core"] = result.shared_core;
  json["staged"] = result.staged;
  json["status"] = name_of(result.status);
  if (result.status != Status::passed) json["reason"] = result.reason;
  if (!result.next.empty()) json["next"] = result.next;
  if (!result.group.empty()) json["group"] = result.group;
  json["warnings"] = result.warnings;
  json["validation"] = validation_json(result.validation, result.config);
  json["timing"] = timings_json(result.timing);
  json["phases"] = list_json(result.phases, phase_json);
  json["stages_s"] = stages_json(result.stages);
  json["per_rank"] = list_json(result.per_rank, rank_json);
  if (!result.slow_ranks.empty())
    json.update({{"lagging_rank", result.slow_ranks.front()}, {"slow_ranks", result.slow_ranks}});
  if (result.rank_spread) json["rank_spread"] = *result.rank_spread;
  if (result.disturbance) json["disturbance"] = *result.disturbance;
  if (result.was_busy()) json["busy"] = true;
  json["memory"] = memory_json(result.memory);
  json["baselines"] = list_json(
      result.baselines, [&](const BaselineResult& baseline) { return baseline_json(baseline, result); });
  if (const BaselineResult* best = best_baseline(result)) json["best_baseline"] = best->asked.name;
  if (!result.flop_convention.empty()) json["rates"] = rates_json(result);
  if (result.exchange) json["exchange"] = exchange_json(*result.exchange, result.timing);
  if (result.limit) json["limit"] = limit_json(*result.limit, result.timing);
  if (result.burn_in) json["burn_in"] = burn_in_json(*result.burn_in);
  if (result.reproducer) json["reproduce"] = reproducer_json(*result.reproducer);
  return json;
}

}  // namespace fftbench
