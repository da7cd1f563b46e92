#include "cli/settings.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "mpi/communicator.h"
#include "support/error.h"
#include "support/text.h"

namespace fftbench {

Config load_settings(const Options& options, const std::vector<std::string>& keys,
                     const Communicator& world) {
  std::string packed;
  world.together([&] {
    if (!world.is_root()) return;
    const Config defaults{Request{.shape = {1}}, options.command};
    const CaseList list = load_cases(options.config, options.overrides, defaults);
    if (list.swept) throw InputError(options.command + " has its own matrix; remove sweep, or use run");
    Json given = config_json(list.cases.front());
    const Json plain = config_json(defaults);
    for (const auto& item : given.items()) {
      if (item.value() == plain.at(item.key()) || item.key() == "name" ||
          std::ranges::count(keys, item.key()) > 0)
        continue;
      throw InputError(
          fmt::format("{} chooses {} itself, and takes only {}. To check a case of your own, use run",
                      options.command, item.key(), text::join(keys, ", ")));
    }
    // The JSON spells out defaults that the command must be free to vary.
    given.erase("axes");
    if (!list.cases.front().request.precision) given.erase("precision");
    packed = given.dump();
  });
  world.broadcast(packed);
  return cases_from_json(Json::parse(packed)).cases.front();
}

void check_budget(double budget_s) {
  if (!std::isfinite(budget_s) || budget_s <= 0)
    throw InputError(
        fmt::format("--budget {} is no time. Give the seconds that it may take, such as 60", budget_s));
}

}  // namespace fftbench
