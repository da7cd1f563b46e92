#include "cli/plan/best.h"

#include <nlohmann/json.hpp>
#include <set>

#include "bench/input/case_data.h"
#include "support/error.h"
#include "support/text.h"

namespace fftbench {
namespace {

// The best chunks for each grid and backend.
RankedCount rank_at_count(const CaseData& data, const PlanRequest& request) {
  const Resources resources = described_resources(data.config, request);
  RankedCount count{request.ranks, resources.topology.node_count()};
  for (const auto& [strategy, time_s, memory] :
       rate_open_strategies(data.config.request, data.problem, resources)) {
    count.strategies.push_back(
        {data.config, time_s, memory.planned_bytes(), resources.fits(memory, strategy.device)});
    count.strategies.back().config.request = resolved_request(data.config.request, data.problem, strategy);
  }
  std::ranges::stable_sort(count.strategies, std::less(),
                           [](const RankedStrategy& each) { return std::pair(!each.fits, each.time_s); });
  std::set<std::tuple<int, Backend, bool>> seen;
  std::erase_if(count.strategies, [&](const RankedStrategy& each) {
    return !seen.emplace(*each.config.request.pdims[0], *each.config.request.backend,
                         *each.config.request.combine)
                .second;
  });
  return count;
}

// From the nodes that would just hold the field, in steps that grow with their count.
std::optional<int> find_fewest_nodes(CaseData data, PlanRequest request, int ranks_per_node) {
  const MachineModel& machine = *request.machine;
  const Index node_bytes = machine.device == DeviceKind::gpu
                               ? machine.gpu_memory_bytes * std::min(ranks_per_node, machine.units_per_node)
                               : machine.node_memory_bytes;
  data.config.request.pdims = {};
  const auto fits = [&](Index nodes) {
    request.ranks = static_cast<int>(nodes * ranks_per_node);
    return rank_at_count(data, request).strategies.front().fits;
  };
  const Index field_bytes = product(data.problem.shape) * data.problem.input_element().bytes();
  Index too_few = ceil_div((data.problem.in_place ? 1 : 2) * field_bytes, node_bytes) - 1;
  Index enough = too_few + 1;
  for (Index step = 1; true; step *= 2, too_few = enough, enough += step) {
    if (enough * ranks_per_node > most_planned_ranks / 16) return std::nullopt;
    if (fits(enough)) break;
  }
  while (enough - too_few > 1) {
    const Index middle = (too_few + enough) / 2;
    (fits(middle) ? enough : too_few) = middle;
  }
  return static_cast<int>(enough);
}

double node_hours(const RankedStrategy& strategy, const RankedCount& count) {
  return strategy.time_s * count.nodes / 3600;
}

}  // namespace

Ranking rank_strategies(const Config& requested, const std::vector<int>& counts, PlanRequest request) {
  const CaseData data = describe_case(requested);
  Ranking ranking{data.config, {}, {}, request.ranks_per_node.value_or(request.machine->units_per_node)};
  std::size_t refused = 0;
  for (const int ranks : counts) {
    request.ranks = ranks;
    try {
      ranking.counts.push_back(rank_at_count(data, request));
    } catch (const Error& error) {
      if (++refused == counts.size()) throw;
      ranking.counts.push_back(
          {ranks, static_cast<int>(ceil_div(ranks, ranking.ranks_per_node)), error.what()});
    }
  }
  ranking.fewest_nodes = find_fewest_nodes(data, request, ranking.ranks_per_node);
  return ranking;
}

std::string rankings_as_text(const std::vector<Ranking>& rankings, const MachineModel& machine, bool all) {
  constexpr std::size_t few = 5;
  std::string lines;
  for (const Ranking& ranking : rankings) {
    const Config& config = ranking.requested;
    std::vector<text::Row> rows{{"ranks", "nodes", "pdims", "backend", "chunks", "memory a rank", "time",
                                 "node-hours a million", ""}};
    for (const RankedCount& count : ranking.counts) {
      if (!count.refusal.empty()) rows.push_back({std::to_string(count.ranks), count.refusal});
      for (std::size_t place = 0; place < count.strategies.size() && (all || place < few); place++) {
        const RankedStrategy& each = count.strategies[place];
        rows.push_back(
            {place == 0 ? std::to_string(count.ranks) : "", place == 0 ? std::to_string(count.nodes) : "",
             fmt::format("{}x{}", *each.config.request.pdims[0], *each.config.request.pdims[1]),
             name_of(*each.config.request.backend) + (*each.config.request.combine ? "+combine" : ""),
             std::to_string(*each.config.request.chunks), text::bytes(static_cast<double>(each.rank_bytes)),
             text::seconds(each.time_s), text::three_digits(1e6 * node_hours(each, count)),
             !each.fits   ? "won't fit"
             : place == 0 ? "best"
                          : ""});
      }
    }
    lines += fmt::format(
        "{}: {} of {}, {}. A time is {}.\n{}{}\n\n", text::printable(config.name),
        name_of(config.request.workload), list_text(config.request.shape), name_of(*config.request.precision),
        config.request.workload == Workload::fft ? "forward plus inverse" : "one application",
        text::table(rows, "rrllrrrrl"),
        ranking.fewest_nodes
            ? fmt::format("The fewest nodes that fit: {}, with {}.", *ranking.fewest_nodes,
                          text::counted(Index{*ranking.fewest_nodes} * ranking.ranks_per_node, "rank"))
            : "It fits on no count of nodes that can be planned.");
  }
  return lines +
         text::printable(fmt::format("These are predictions for {}. {}", machine.name, machine.description)) +
         "\n";
}

std::string rankings_as_json(const std::vector<Ranking>& rankings, const MachineModel& machine) {
  Json cases = Json::array();
  for (const Ranking& ranking : rankings) {
    Json counts = Json::array();
    for (const RankedCount& count : ranking.counts) {
      Json& entry = counts.emplace_back(
          Json{{"ranks", count.ranks}, {"nodes", count.nodes}, {"strategies", Json::array()}});
      if (!count.refusal.empty()) entry["reason"] = count.refusal;
      for (const RankedStrategy& each : count.strategies) {
        entry["strategies"].push_back({{"time_s", each.time_s},
                                       {"node_hours", node_hours(each, count)},
                                       {"planned_bytes", each.rank_bytes},
                                       {"fits", each.fits},
                                       {"config", config_json(each.config)}});
      }
    }
    cases.push_back({{"requested", config_json(ranking.requested)},
                     {"fewest_nodes", ranking.fewest_nodes ? Json(*ranking.fewest_nodes) : Json()},
                     {"counts", counts}});
  }
  return json_text({{"schema_version", 1},
                    {"machine", {{"name", machine.name}, {"description", machine.description}}},
                    {"cases", cases}},
                   2) +
         "\n";
}

}  // namespace fftbench
