// A config's keys, but for `sweep`: how each is read and written.
#pragma once

#include <span>

#include "config/config_values.h"

namespace fftbench {

template <class Settings>
struct Key {
  std::string_view name;
  void (*read)(const Json& value, Settings& settings);  // The value is never null. Throws InputError.
  Json (*write)(const Settings& settings);
};

std::span<const Key<Request>> request_keys();

// Those that only the command reads. The library passes over them, so that one config serves both.
constexpr std::array<std::string_view, 16> command_key_names{
    "name",   "kernel",     "input",     "seed",      "save",   "validate",   "duration_s", "expect",
    "warmup", "iterations", "baselines", "timeout_s", "inject", "batch_axis", "unpack",     "fill"};

// Null for a key of the command. Throws InputError, which suggests the nearest name, for an unknown one.
const Key<Request>* find_request_key(const std::string& name);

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
