#include "cli/plan/command.h"

#include <fmt/core.h>

#include "bench/result/result_file.h"
#include "cli/plan/best.h"
#include "cli/plan/formats.h"
#include "cli/plan/machine_file.h"

namespace fftbench {
namespace {

// Without --ranks, as many as a fully written pdims needs.
std::vector<int> counts_for(const Config& config, const Options& options) {
  const bool fixed = config.request.pdims[0] && config.request.pdims[1];
  std::vector<int> counts = options.ranks;
  if (counts.empty()) counts = {fixed ? *config.request.pdims[0] * *config.request.pdims[1] : 1};
  for (const int ranks : counts) {
    if (ranks > most_planned_ranks) {
      throw InputError(fmt::format("{}: {} ranks are over the limit of {}. Plan for fewer",
                                   options.ranks.empty() ? "pdims" : "--ranks", ranks, most_planned_ranks));
    }
    if (options.rank && *options.rank >= ranks) {
      throw InputError(fmt::format("--rank {} is not in the job. Give one from 0 to {}, or raise --ranks",
                                   *options.rank, ranks - 1));
    }
  }
  return counts;
}

// As for the other commands, --output alone gets the JSON, and people get the text.
void write_output(const Options& options,
                  const std::function<std::string(const std::string& format)>& formatted) {
  write_atomically(options.output.value_or("-"),
                   formatted(options.format.value_or(options.output ? "json" : "text")));
  if (!options.format && options.output && options.output != "-") write_atomically("-", formatted("text"));
}

ExitCode plan_best(const CaseList& list, const PlanRequest& request, const Options& options) {
  if (!request.machine)
    throw InputError(
        "--best needs --machine: a shipped name such as h100x8, or a file from `fftbench links "
        "--machine-output`");
  if (options.format == "dot") throw InputError("--best has no graph. Give --format text or json");
  std::vector<Ranking> rankings;
  for (const Config& config : list.cases)
    rankings.push_back(rank_strategies(config, counts_for(config, options), request));
  write_output(options, [&](const std::string& format) {
    return format == "json" ? rankings_as_json(rankings, *request.machine)
                            : rankings_as_text(rankings, *request.machine, options.all);
  });
  for (const Ranking& ranking : rankings) {
    for (const RankedCount& count : ranking.counts) {
      if (options.strict && (count.strategies.empty() || !count.strategies.front().fits))
        throw MachineError(fmt::format("--strict: no strategy fits on {} ranks", count.ranks));
    }
  }
  return ExitCode::passed;
}

std::string formatted(const std::vector<PlanReport>& reports, const std::string& format, bool all) {
  if (format == "json") return plans_as_json(reports);
  return format == "dot" ? plans_as_dot(reports, all) : plans_as_text(reports, all);
}

}  // namespace

ExitCode plan_command(const Options& options) {
  const CaseList list = load_cases(options.config, options.overrides);
  PlanRequest request{1, options.ranks_per_node, options.rank};
  if (options.machine) request.machine = load_machine(*options.machine);
  if (options.output) check_writable(*options.output);

  if (options.best) return plan_best(list, request, options);

  std::vector<PlanReport> reports;
  ExitCode refusals = ExitCode::passed;
  std::size_t planned = 0;
  std::size_t fitting = 0;
  for (const Config& config : list.cases) {
    for (const int ranks : counts_for(config, options)) {
      request.ranks = ranks;
      try {
        reports.push_back(report_plan(config, request));
        planned++;
        fitting += reports.back().fits() ? 1 : 0;
      } catch (const Error& error) {
        if (!list.swept && options.ranks.size() < 2) throw;
        reports.push_back({config, request.ranks, error.what()});
        refusals = graver(refusals, error.code());
      }
    }
  }

  write_output(options, [&](const std::string& format) { return formatted(reports, format, options.all); });
  if (planned == 0)
    throw Error(refusals, "no case of the sweep can be planned. The first: " + reports[0].refusal);
  if (options.strict && fitting < reports.size()) {
    throw MachineError(fmt::format("--strict: of {} cases, {} can't be planned and {} won't fit the machine",
                                   reports.size(), reports.size() - planned, planned - fitting));
  }
  return ExitCode::passed;
}

}  // namespace fftbench
