// One cluster per case: the ranks' boxes, and for the rank in detail a chain of steps and its peers.
#include "cli/plan/formats.h"
#include "plan/placement.h"
#include "support/text.h"

namespace fftbench {
namespace {

constexpr std::size_t most_drawn_ranges = 12;

// Left-aligned lines. Graphviz reads backslashes and entities even within quotes, and takes no quoted string
// above 16 KiB, so each line is one of its own.
std::string label(const std::vector<std::string>& lines) {
  std::vector<std::string> strings;
  for (const std::string& line : lines) {
    std::string& quoted = strings.emplace_back("\"");
    for (const char c : line) {
      if (c == '"' || c == '\\') quoted += '\\';
      quoted += c == '&' ? std::string("&amp;") : std::string(1, c);
    }
    quoted += "\\l\"";
  }
  return "label=" + text::join(strings, " + ");
}

std::vector<std::string> step_lines(const StepGroup& step) {
  if (step.kind == "fence") return {"fence"};
  const std::string kind = step.engine.empty() ? step.kind : step.engine;
  std::vector<std::string> lines{
      fmt::format("{} ({}{})", step.phase, kind, step.count > 1 ? fmt::format(", {} times", step.count) : ""),
      text::join(step.reads, ", ") + " -> " + text::join(step.writes, ", ")};
  if (step.memory_bytes > 0) lines.push_back(text::bytes(step.memory_bytes) + " read and written");
  if (step.neighbour_bytes > 0) lines.push_back(text::bytes(step.neighbour_bytes) + " of that in neighbours");
  if (step.messages > 0) {
    lines.push_back(text::bytes(step.message_bytes) + " sent in " + text::counted(step.messages, "message"));
  }
  return lines;
}

std::string peer_nodes(const ProgramReport& program, const std::string& id, int rank, bool all) {
  if (program.peers.empty()) return "";
  std::string out = fmt::format("      {}_self [label=\"rank {}\", shape=ellipse];\n", id, rank);
  const std::vector<PeerRange> ranges = fold_peers(program.peers);
  const std::size_t shown = all ? ranges.size() : std::min(ranges.size(), most_drawn_ranges);
  for (std::size_t i = 0; i < shown; i++) {
    const PeerRange& range = ranges[i];
    const bool sends = range.message_bytes > 0;
    out += fmt::format("      {}_peer{} [label=\"{}\", shape=ellipse];\n", id, i, ranks_text(range));
    out += fmt::format("      {0}_self -> {0}_peer{1} [label=\" {2}{3}\\l {4}\\l\", style={5}];\n", id, i,
                       text::bytes(range.message_bytes + range.neighbour_bytes),
                       range.count() > 1 ? " each" : "", sends ? "sent" : "in its memory",
                       sends ? "solid" : "dashed");
  }
  if (shown < ranges.size()) {
    out +=
        fmt::format("      {0}_rest [label=\"{1} more groups\", shape=plain];\n      {0}_self -> {0}_rest;\n",
                    id, ranges.size() - shown);
  }
  return out;
}

std::string program_cluster(const PlanReport& report, const ProgramReport& program, const std::string& id,
                            bool all) {
  std::string out = fmt::format("    subgraph cluster_{} {{\n      label=\"rank {}: {}\";\n", id, report.rank,
                                program.name);
  for (std::size_t i = 0; i < program.steps.size(); i++) {
    const StepGroup& step = program.steps[i];
    const char* colour = step.kind == "fence" ? "gray90" : step.kind == "exchange" ? "moccasin" : "lightblue";
    out += fmt::format("      {}_{} [{}, style=filled, fillcolor={}];\n", id, i, label(step_lines(step)),
                       colour);
    if (i > 0) out += fmt::format("      {0}_{1} -> {0}_{2};\n", id, i - 1, i);
  }
  if (!program.peers.empty() && !program.steps.empty()) {
    out += fmt::format("      {0}_{1} -> {0}_self [style=invis];\n", id, program.steps.size() - 1);
  }
  return out + peer_nodes(program, id, report.rank, all) + "    }\n";
}

std::vector<std::string> box_lines(const PlanReport& report, bool all) {
  std::vector<std::string> lines{"input -> output"};
  int next = 0;
  for (const int rank : shown_ranks(report, all)) {
    if (rank > next) lines.push_back(fmt::format("... {} more", rank - next));
    next = rank + 1;
    lines.push_back(fmt::format(
        "rank {}: {} -> {}", rank,
        box_text(input_box(report.problem, report.strategy, rank), report.config.request),
        box_text(output_box(report.problem, report.strategy, rank), report.config.request, true)));
  }
  return lines;
}

std::vector<std::string> memory_lines(const PlanReport& report) {
  std::vector<std::string> lines{fmt::format("memory of rank {}", report.rank)};
  for (const Buffer& buffer : report.buffers) lines.push_back(buffer.name + ": " + text::bytes(buffer.bytes));
  if (report.scratch_bytes > 0) lines.push_back("engine's scratch: " + text::bytes(report.scratch_bytes));
  lines.push_back("the most on any rank: " + text::bytes(report.memory.planned_bytes()));
  return lines;
}

std::string case_cluster(const PlanReport& report, const std::string& id, bool all) {
  std::string out = fmt::format("  subgraph cluster_{} {{\n", id);
  if (!report.refusal.empty()) {
    return out + fmt::format("    {}_skipped [{}];\n  }}\n", id, label(heading_lines(report)));
  }
  std::vector<std::string> heading = heading_lines(report);
  if (report.machine) {
    for (const std::string& line : machine_lines(report)) heading.push_back(line);
  }
  out += fmt::format("    {};\n    labeljust=l;\n", label(heading));
  out += fmt::format("    {}_boxes [{}, shape=note];\n", id, label(box_lines(report, all)));
  out += fmt::format("    {}_memory [{}, shape=note];\n", id, label(memory_lines(report)));
  out += fmt::format("    {0}_boxes -> {0}_memory [style=invis];\n", id);
  // Graphviz lays clusters out from right to left.
  for (auto program = report.programs.rbegin(); program != report.programs.rend(); ++program) {
    out += program_cluster(report, *program, id + "_" + program->name, all);
  }
  return out + "  }\n";
}

}  // namespace

std::string plans_as_dot(const std::vector<PlanReport>& reports, bool all) {
  std::string out =
      "digraph plan {\n  graph [fontname=Helvetica];\n  node [fontname=Helvetica, fontsize=11, shape=box];\n"
      "  edge [fontname=Helvetica, fontsize=10];\n";
  for (std::size_t i = 0; i < reports.size(); i++)
    out += case_cluster(reports[i], fmt::format("case{}", i + 1), all);
  return out + "}\n";
}

}  // namespace fftbench
