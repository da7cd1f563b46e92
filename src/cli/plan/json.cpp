// The lists that grow with the job are written item by item, one a line, and never held as a JSON tree.
#include <nlohmann/json.hpp>

#include "bench/input/case_data.h"
#include "cli/plan/formats.h"
#include "plan/placement.h"
#include "support/text.h"

namespace fftbench {
namespace {

using Texts = std::vector<std::string>;

// `brackets` is "[]" or "{}".
std::string block(const char* brackets, const Texts& items, int depth) {
  if (items.empty()) return brackets;
  const std::string line = "\n" + std::string(2 * depth, ' ');
  return brackets[0] + line + "  " + text::join(items, "," + line + "  ") + line + brackets[1];
}

std::string member(const std::string& key, const std::string& value) { return "\"" + key + "\": " + value; }

std::string box_json(const Box& box, const Request& request, bool is_output = false) {
  const auto list = [&](const Coord& index) {
    Texts numbers;
    for (const Index number : (is_output ? written_output_index : written_index)(index, request))
      numbers.push_back(std::to_string(number));
    return text::join(numbers, ",");
  };
  return fmt::format(R"({{"lo":[{}],"hi":[{}]}})", list(box.lo), list(box.empty() ? box.lo : box.hi));
}

Texts boxes_json(const PlanReport& report) {
  Texts boxes;
  for (int rank = 0; rank < report.ranks; rank++) {
    boxes.push_back(fmt::format(
        R"({{"rank":{},"node":{},"input":{},"output":{}}})", rank, rank / report.ranks_per_node,
        box_json(input_box(report.problem, report.strategy, rank), report.config.request),
        box_json(output_box(report.problem, report.strategy, rank), report.config.request, true)));
  }
  return boxes;
}

Texts steps_json(const ProgramReport& program) {
  Texts steps;
  for (const StepGroup& step : program.steps) {
    steps.push_back(json_text({{"name", step.phase},
                               {"kind", step.kind},
                               {"engine", step.engine.empty() ? Json() : Json(step.engine)},
                               {"count", step.count},
                               {"reads", step.reads},
                               {"writes", step.writes},
                               {"memory_bytes", step.memory_bytes},
                               {"neighbour_bytes", step.neighbour_bytes},
                               {"message_bytes", step.message_bytes},
                               {"messages", step.messages},
                               {"call", step.call.empty() ? Json() : Json(step.call)},
                               {"calls", step.calls}}));
  }
  return steps;
}

Texts peers_json(const ProgramReport& program) {
  Texts peers;
  for (const PeerRange& peer : program.peers) {
    peers.push_back(fmt::format(R"({{"rank":{},"message_bytes":{},"neighbour_bytes":{}}})", peer.first,
                                peer.message_bytes, peer.neighbour_bytes));
  }
  return peers;
}

Texts buffers_json(const PlanReport& report) {
  constexpr std::array spaces{"local", "shared", "pinned"};
  Texts buffers;
  for (const Buffer& buffer : report.buffers) {
    buffers.push_back(json_text(
        {{"name", buffer.name}, {"bytes", buffer.bytes}, {"space", spaces[static_cast<int>(buffer.space)]}}));
  }
  return buffers;
}

Json machine_json(const PlanReport& report) {
  Json memory = Json::object();
  for (const Demand& demand : report.demands) {
    memory[demand.resource] = {{"needed_bytes", demand.needed_bytes},
                               {"available_bytes", demand.available_bytes}};
  }
  return {{"name", report.machine->name},
          {"fits", report.fits()},
          {"memory", memory},
          {"ranks_that_fit", report.ranks_that_fit ? Json(*report.ranks_that_fit) : Json()}};
}

Json prediction_json(const PlanReport& report) {
  Json json = Json::object();
  for (const ProgramReport& program : report.programs) {
    if (!program.prediction) continue;
    Json parts;
    for (int bound = 0; bound < bound_count; bound++) {
      parts[name_of(static_cast<Bound>(bound))] = program.prediction->part_s[bound];
    }
    json[program.name] = {{"predicted_s", program.prediction->time_s()},
                          {"bound", name_of(program.prediction->bound())},
                          {"parts_s", parts}};
  }
  return json;
}

std::string case_json(const PlanReport& report) {
  Texts members;
  const auto add = [&](const std::string& key, const Json& value) {
    members.push_back(member(key, json_text(value)));
  };
  const bool planned = report.refusal.empty();
  add("requested", config_json(report.requested));
  add("config", config_json(planned ? report.config : report.requested));
  add("ranks", report.ranks);
  add("status", planned ? "planned" : "skipped");
  if (!planned) {
    add("reason", report.refusal);
    return block("{}", members, 2);
  }
  add("nodes", report.nodes);
  add("staged", report.strategy.staged);
  add("memory", {{"planned_bytes", report.memory.planned_bytes()},
                 {"shared_bytes", report.memory.shared_bytes},
                 {"scratch_bytes", report.memory.scratch_bytes},
                 {"staging_bytes", report.memory.staging_bytes},
                 {"local_field_bytes", report.local_field_bytes},
                 {"largest_rank", report.largest_rank}});
  if (report.machine) {
    add("machine", machine_json(report));
    add("prediction", prediction_json(report));
  }
  add("rank", report.rank);
  Texts steps;
  Texts peers;
  for (const ProgramReport& program : report.programs) {
    steps.push_back(member(program.name, block("[]", steps_json(program), 4)));
    peers.push_back(member(program.name, block("[]", peers_json(program), 4)));
  }
  members.push_back(member("buffers", block("[]", buffers_json(report), 3)));
  members.push_back(member("steps", block("{}", steps, 3)));
  members.push_back(member("peers", block("{}", peers, 3)));
  members.push_back(member("boxes", block("[]", boxes_json(report), 3)));
  return block("{}", members, 2);
}

}  // namespace

std::string plans_as_json(const std::vector<PlanReport>& reports) {
  Texts cases;
  for (const PlanReport& report : reports) cases.push_back(case_json(report));
  return block("{}", {member("schema_version", "1"), member("cases", block("[]", cases, 1))}, 0) + "\n";
}

}  // namespace fftbench
