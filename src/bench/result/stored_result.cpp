#include "bench/result/stored_result.h"

#include <fmt/core.h>

#include <cstring>
#include <fstream>

#include "bench/files/staged_file.h"
#include "config/config_values.h"

namespace fftbench {
namespace {

bool limit_depth(int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
  constexpr int deepest = 32;
  if (depth > deepest) throw Damage(fmt::format("it nests deeper than {} levels", deepest));
  return true;
}

void merge_journal(Json& document, const std::string& path) {
  if (!document.contains("journal")) return;
  std::ifstream journal(journal_path(path));
  for (std::string line; std::getline(journal, line);) {
    Json entry = Json::parse(line, limit_depth, false);
    if (!entry.contains("journal") || entry["journal"] != document["journal"]) continue;
    for (Json& added : entry["cases"]) document["cases"].push_back(std::move(added));
    entry.erase("cases");
    document.update(entry);
  }
}

const char* lack_of(const Json& entry) {
  if (!entry.contains("requested") || !entry["requested"].is_object()) return "the object \"requested\"";
  if (!entry.contains("ranks") || !entry["ranks"].is_number_unsigned()) return "the count \"ranks\"";
  return entry.contains("status") ? nullptr : "a \"status\"";
}

}  // namespace

Json read_json(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw InputError(fmt::format("can't read {}: {}. Name a result file that `fftbench run --output` wrote",
                                 path, std::strerror(errno)));
  }
  try {
    return Json::parse(file, limit_depth, true, /*ignore_comments=*/true);
  } catch (const Json::parse_error& error) {
    throw Damage(fmt::format("it stops being JSON at byte {}", error.byte));
  } catch (const Json::exception&) {
    throw Damage("it holds a number that is out of range");
  }
}

std::string journal_path(const std::string& result_path) {
  return final_target(result_path).string() + ".fftbench-journal";
}

std::optional<Json> read_result(const std::string& path) {
  Json document = read_json(path);
  // A plan's JSON has cases too, but no environment.
  if (!document.contains("schema_version") || !document.contains("environment") || document.contains("links"))
    return std::nullopt;
  if (document["schema_version"] != schema_version) {
    throw InputError(
        fmt::format("{} has schema_version {}, and this fftbench reads only {}. Use the one that wrote it",
                    path, shown(document["schema_version"]), schema_version));
  }
  if (!document["cases"].is_array()) throw Damage("it lacks the list \"cases\"");
  merge_journal(document, path);
  if (!document["environment"].is_object()) throw Damage("\"environment\" is no object");
  int number = 0;
  for (const Json& entry : document["cases"]) {
    number++;
    if (const char* lack = lack_of(entry)) throw Damage(fmt::format("in case {}, it lacks {}", number, lack));
  }
  return document;
}

}  // namespace fftbench
