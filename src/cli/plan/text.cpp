#include "support/text.h"
#include "bench/input/case_data.h"
#include "cli/plan/formats.h"
#include "plan/placement.h"

namespace fftbench {
namespace {

constexpr std::size_t most_listed_ranges = 16;

std::string bytes_or_blank(Index bytes) { return bytes == 0 ? "" : text::bytes(bytes); }

std::string problem_text(const Request& request) {
  std::vector<std::string> extents;
  for (const Index extent : request.shape) extents.push_back(std::to_string(extent));
  std::vector<std::string> parts{name_of(request.workload) + " of " + text::join(extents, "x")};
  if (request.batch.value_or(1) > 1) parts.push_back(fmt::format("batch {}", *request.batch));
  if (!request.axes.empty() && request.axes.size() < request.shape.size()) {
    std::vector<std::string> axes;
    for (const int axis : request.axes) axes.push_back(std::to_string(axis));
    parts.push_back("axes [" + text::join(axes, ",") + "]");
  }
  parts.push_back(transform_name(request) + variant_text(request));
  parts.push_back(name_of(request.precision.value_or(Scalar::float32)));
  if (request.workload == Workload::fft) parts.push_back(name_of(request.layout) + " layout");
  if (request.linear) parts.emplace_back("linear");
  if (request.in_place) parts.emplace_back("in place");
  if (request.wire) parts.push_back(fmt::format("wire {}", *request.wire));
  return text::join(parts, ", ");
}

std::string backend_text(const PlanReport& report) {
  const Strategy& strategy = report.strategy;
  if (strategy.backend != Backend::peer || report.nodes == 1) return name_of(strategy.backend);
  return fmt::format("peer, with {}{} between nodes", name_of(strategy.between_nodes),
                     strategy.combine ? " combined" : "");
}

std::string box_table(const PlanReport& report, bool all) {
  std::vector<text::Row> rows{{"rank", "node", "input", "output"}};
  int next = 0;
  for (const int rank : shown_ranks(report, all)) {
    if (rank > next) rows.push_back({"", fmt::format("... {} more, which --all shows", rank - next)});
    next = rank + 1;
    rows.push_back(
        {std::to_string(rank), std::to_string(rank / report.ranks_per_node),
         box_text(input_box(report.problem, report.strategy, rank), report.config.request),
         box_text(output_box(report.problem, report.strategy, rank), report.config.request, true)});
  }
  return "\nBoxes\n" + text::table(rows, "rrll", 2);
}

std::string step_table(const ProgramReport& program) {
  if (program.steps.empty()) return "  no steps\n";
  std::vector<text::Row> rows{
      {"step", "kind", "times", "buffers", "read+written", "in neighbours", "sent", "messages", "calls"}};
  for (const StepGroup& step : program.steps) {
    const bool has_buffers = !step.reads.empty() || !step.writes.empty();
    rows.push_back({step.phase, step.engine.empty() ? step.kind : step.engine, std::to_string(step.count),
                    has_buffers ? text::join(step.reads, ", ") + " -> " + text::join(step.writes, ", ") : "",
                    bytes_or_blank(step.memory_bytes), bytes_or_blank(step.neighbour_bytes),
                    bytes_or_blank(step.message_bytes),
                    step.messages == 0 ? "" : std::to_string(step.messages),
                    step.call.empty() ? "" : fmt::format("{} {}", step.calls, step.call)});
  }
  return text::table(rows, "llrlrrrrl", 2);
}

std::string peer_table(const ProgramReport& program, bool all) {
  if (program.peers.empty()) return "  no exchange with other ranks\n";
  std::vector<text::Row> rows{
      {text::counted(std::ssize(program.peers), "peer"), "sent to each", "loaded or stored in each"}};
  const std::vector<PeerRange> ranges = fold_peers(program.peers);
  for (const PeerRange& range : ranges) {
    if (!all && rows.size() > most_listed_ranges) {
      rows.push_back(
          {fmt::format("... {} more lines, which --all shows", ranges.size() - most_listed_ranges)});
      break;
    }
    rows.push_back(
        {ranks_text(range), bytes_or_blank(range.message_bytes), bytes_or_blank(range.neighbour_bytes)});
  }
  return "\n" + text::table(rows, "lrr", 2);
}

std::string memory_table(const PlanReport& report) {
  constexpr std::array spaces{"", "shared within the node", "pinned host memory"};
  std::vector<text::Row> rows;
  for (const Buffer& buffer : report.buffers) {
    rows.push_back({buffer.name, text::bytes(buffer.bytes), spaces[static_cast<int>(buffer.space)]});
  }
  if (report.scratch_bytes > 0)
    rows.push_back({"engine's scratch", text::bytes(report.scratch_bytes),
                    report.strategy.device == DeviceKind::gpu ? "estimated" : ""});
  const Index planned = report.memory.planned_bytes();
  return fmt::format(
      "\nMemory of rank {}\n{}  The most is on rank {}: {} ({} bytes), or {:.2f} local fields.\n",
      report.rank, text::table(rows, "lrl", 2), report.largest_rank, text::bytes(planned), planned,
      static_cast<double>(planned) / static_cast<double>(report.local_field_bytes));
}

std::string prediction_line(const std::string& direction, const Prediction& prediction) {
  constexpr std::array words{"memory bandwidth", "arithmetic",           "the links within a node",
                             "the network",      "the link to the host", "latency"};
  std::vector<std::string> parts;
  for (int bound = 0; bound < bound_count; bound++) {
    const double percent = 100 * prediction.part_s[bound] / prediction.time_s();
    if (percent >= 1) parts.push_back(fmt::format("{} {:.0f}%", name_of(static_cast<Bound>(bound)), percent));
  }
  return fmt::format("Predicted {} time: {}, bound by {} ({})", direction, text::seconds(prediction.time_s()),
                     words[static_cast<int>(prediction.bound())], text::join(parts, ", "));
}

std::string plan_as_text(const PlanReport& report, bool all) {
  std::string out = text::join(heading_lines(report), "\n  ") + "\n";
  if (!report.refusal.empty()) return out;
  out += box_table(report, all);
  for (const ProgramReport& program : report.programs) {
    out += fmt::format("\nSteps of rank {}: {}\n", report.rank, program.name);
    out += step_table(program) + peer_table(program, all);
  }
  out += memory_table(report);
  return report.machine ? out + "\n" + text::join(machine_lines(report), "\n  ") + "\n" : out;
}

}  // namespace

std::vector<std::string> heading_lines(const PlanReport& report) {
  const std::string name = text::printable(report.requested.name);
  if (!report.refusal.empty()) {
    return {name + ": " + problem_text(report.requested.request),
            "skipped: " + text::printable(report.refusal)};
  }
  const Strategy& strategy = report.strategy;
  std::vector<std::string> engines;
  for (const Engine engine : report.config.request.engine) engines.push_back(name_of(engine));
  return {name + ": " + problem_text(report.config.request),
          fmt::format("{} on {}, device {}{}", text::counted(report.ranks, "rank"),
                      text::counted(report.nodes, "node"), name_of(strategy.device),
                      strategy.device == DeviceKind::cpu
                          ? ", " + text::counted(strategy.threads, "thread") + " a rank"
                          : ""),
          fmt::format("pdims [{},{}], backend {}{}, engine {}, chunks {}", strategy.grid[0], strategy.grid[1],
                      backend_text(report), strategy.staged ? " (staged through the host)" : "",
                      text::join(engines, ","), strategy.chunks)};
}

std::vector<std::string> machine_lines(const PlanReport& report) {
  const MachineModel& machine = *report.machine;
  std::vector<std::string> lines{text::printable("Machine " + machine.name)};
  if (!machine.description.empty()) lines.push_back(text::printable(machine.description));
  for (const Demand& demand : report.demands) {
    lines.push_back(fmt::format("{} a {}: it needs {} of {}, without runtimes and validation",
                                demand.fits() ? "Fits" : "Does not fit",
                                demand.resource == "gpu" ? "GPU" : "node", text::bytes(demand.needed_bytes),
                                text::bytes(demand.available_bytes)));
  }
  if (report.ranks_that_fit) lines.push_back(fmt::format("It would fit on {} ranks", *report.ranks_that_fit));
  for (const ProgramReport& program : report.programs) {
    if (program.prediction) lines.push_back(prediction_line(program.name, *program.prediction));
  }
  lines.emplace_back("These times are predictions from a model, not measurements.");
  return lines;
}

std::string box_text(const Box& box, const Request& request, bool is_output) {
  if (box.empty()) return "empty";
  const std::vector<Index> lo = (is_output ? written_output_index : written_index)(box.lo, request);
  const std::vector<Index> hi = (is_output ? written_output_index : written_index)(box.hi, request);
  std::vector<std::string> ranges;
  for (std::size_t axis = 0; axis < lo.size(); axis++)
    ranges.push_back(fmt::format("{}:{}", lo[axis], hi[axis]));
  return "[" + text::join(ranges, ", ") + "]";
}

std::string ranks_text(const PeerRange& range) {
  if (range.count() == 1) return fmt::format("rank {}", range.first);
  if (range.count() == 2) return fmt::format("ranks {} and {}", range.first, range.last);
  return fmt::format("ranks {} to {}{}", range.first, range.last,
                     range.stride == 1 ? "" : fmt::format(" in steps of {}", range.stride));
}

std::vector<int> shown_ranks(const PlanReport& report, bool all) {
  constexpr int few = 64;
  constexpr int at_each_end = 4;
  std::vector<int> shown;
  for (int rank = 0; rank < report.ranks; rank++) {
    const bool at_an_end = rank < at_each_end || rank >= report.ranks - at_each_end;
    if (all || report.ranks <= few || at_an_end || rank == report.rank) shown.push_back(rank);
  }
  return shown;
}

std::string plans_as_text(const std::vector<PlanReport>& reports, bool all) {
  std::vector<std::string> texts;
  for (const PlanReport& report : reports) texts.push_back(plan_as_text(report, all));
  return text::join(texts, "\n\n");
}

}  // namespace fftbench
