#include "cli/accept/choices.h"

#include <map>

namespace fftbench {

std::vector<Index> cube_edges(DeviceKind device, int ranks, double budget_s,
                              const std::function<bool(Index)>& fits) {
  // Checking the results, on the host's cores, takes most of the time. A GPU's rank has several of them.
  const double points_per_s = device == DeviceKind::gpu ? 600e3 : 150e3;
  const double most_points = std::min(points_per_s * budget_s, 0x1p30);
  const auto points_of = [&](Index edge) { return edge * edge * edge / ranks; };
  Index edge = 32;
  while (static_cast<double>(points_of(2 * edge)) <= most_points && fits(points_of(2 * edge))) edge *= 2;
  return {edge / 4, edge / 2, edge};
}

OrderedSuite in_turns(const std::vector<VerifyCase>& cases) {
  constexpr int needed_turns = 4;
  std::map<std::tuple<VerifyGroup, DeviceKind, Backend, std::vector<Engine>>, int> turns_of_cell;
  std::multimap<std::pair<int, VerifyGroup>, const VerifyCase*> by_turn;
  for (const VerifyCase& entry : cases) {
    const Request& request = entry.config.request;
    const int turn = turns_of_cell[{entry.group, *request.device, *request.backend, request.engine}]++;
    by_turn.emplace(std::pair(turn, entry.group), &entry);
  }
  OrderedSuite suite;
  for (const auto& [place, entry] : by_turn) {
    suite.cases.push_back(*entry);
    if (place.first < needed_turns) suite.needed++;
  }
  return suite;
}

}  // namespace fftbench
