// The ways in which `plan` prints its reports.
#pragma once

#include "cli/plan/report.h"

namespace fftbench {

// Long lists of ranks and peers are cut short, unless `all` is set.
std::string plans_as_text(const std::vector<PlanReport>& reports, bool all);
std::string plans_as_dot(const std::vector<PlanReport>& reports, bool all);

// Nothing is cut short.
std::string plans_as_json(const std::vector<PlanReport>& reports);

// The wording that text and graph share. Those that give lines have no line ends.
std::vector<std::string> heading_lines(const PlanReport& report);
std::vector<std::string> machine_lines(const PlanReport& report);
std::string box_text(const Box& box, const Request& request, bool is_output = false);
std::string ranks_text(const PeerRange& range);

// The ranks whose boxes are shown, in order: all of a small job, else both ends and the one in detail.
std::vector<int> shown_ranks(const PlanReport& report, bool all);

}  // namespace fftbench
