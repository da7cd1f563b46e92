// A request's keys: how each is read and written.
#pragma once

#include <map>

#include "config/config_values.h"

namespace fftbench {

template <class Settings>
struct Key {
  std::string_view name;
  void (*read)(const Json& value, Settings& settings);  // The value is never null. Throws InputError.
  Json (*write)(const Settings& settings);
};

// Null if a request has no such key.
const Key<Request>* find_request_key(const std::string& name);

// A sentence that names the key that was probably meant: one of a request's, or of `names`. `synonyms` maps
// other tools' words to those.
std::string suggest_key(const std::string& name, std::vector<std::string_view> names = {},
                        std::map<std::string, std::string> synonyms = {});

[[noreturn]] void refuse_key(const std::string& name, const std::string& advice);

// Reads a config's text as the command would, but refuses a sweep. `adjust` may change its JSON first.
Request read_request(const std::string& text, const std::function<void(Json&)>& adjust = {});

inline std::optional<int> read_count(const Json& value, Index least, Index most) {
  if (is_word(value, "auto")) return std::nullopt;
  return static_cast<int>(read_integer(value, least, most, "auto"));
}

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

inline Json or_auto(const std::optional<int>& count) { return count ? Json(*count) : Json("auto"); }

template <class Value>
Json write_names(const std::vector<Value>& values) {
  Json names = Json::array();
  for (const Value value : values) names.push_back(name_of(value));
  return names;
}

template <class Settings, auto Member, const auto& Table>
constexpr Key<Settings> named_key(std::string_view name) {
  return {name, [](const Json& value, Settings& settings) { settings.*Member = read_name(value, Table); },
          [](const Settings& settings) -> Json { return spell(Table, settings.*Member); }};
}

template <class Settings, auto Member, Index Least, Index Most>
constexpr Key<Settings> count_key(std::string_view name) {
  return {name,
          [](const Json& value, Settings& settings) { settings.*Member = read_count(value, Least, Most); },
          [](const Settings& settings) { return or_auto(settings.*Member); }};
}

}  // namespace fftbench
