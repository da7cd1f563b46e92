// Gathers settings from the file and the command line, and expands the sweep.
#include "bench/config/config.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <set>

#include "bench/config/config_file.h"
#include "bench/config/config_keys.h"
#include "config/config_text.h"
#include "config/keys.h"
#include "config/size_limits.h"
#include "support/error.h"

namespace fftbench {
namespace {

struct Setting {
  std::string key;
  Json value;          // In a sweep, the list of values.
  std::string origin;  // Such as "cube.json, line 3".
};

struct Settings {
  std::vector<Setting> fixed;
  std::vector<Setting> swept;
};

using OriginOf = std::function<std::string(const std::string& key_path)>;

Setting* find_setting(std::vector<Setting>& settings, const std::string& key) {
  const auto found =
      std::find_if(settings.begin(), settings.end(), [&](const Setting& s) { return s.key == key; });
  return found == settings.end() ? nullptr : &*found;
}

void remove_setting(std::vector<Setting>& settings, const std::string& key) {
  std::erase_if(settings, [&](const Setting& setting) { return setting.key == key; });
}

void put_setting(std::vector<Setting>& settings, const Setting& setting) {
  within(setting.origin, [&] { require_known_key(setting.key); });
  if (Setting* const earlier = find_setting(settings, setting.key)) {
    *earlier = setting;
  } else {
    settings.push_back(setting);
  }
}

void put_swept(Settings& settings, const Setting& setting) {
  if (setting.key == "sweep")
    throw InputError(setting.origin + ": a sweep can't hold a sweep. List its keys in the outer one");
  if (setting.value.is_null()) return remove_setting(settings.swept, setting.key);
  put_setting(settings.swept, setting);
  if (!setting.value.is_array() || setting.value.empty()) {
    within(setting.origin + ": sweep: " + setting.key,
           [&] { refuse_value(setting.value, "a list of one or more values"); });
  }
}

void put_sweep(Settings& settings, const Json& sweep, const OriginOf& origin_of) {
  settings.swept.clear();
  if (sweep.is_null()) return;
  if (!sweep.is_object()) {
    within(origin_of("sweep") + ": sweep",
           [&] { refuse_value(sweep, R"(an object of lists, such as {"backend": ["mpi", "peer"]})"); });
  }
  for (const auto& item : sweep.items()) {
    const std::string key = trimmed(item.key());
    if (!is_comment_key(key)) put_swept(settings, {key, item.value(), origin_of("sweep." + key)});
  }
}

Settings settings_of(const Json& config, const OriginOf& origin_of) {
  if (!config.is_object()) {
    within(origin_of(""), [&] {
      refuse_value(config,
                   R"(one JSON object, such as {"shape": [64, 64, 64]}; "sweep" makes several cases)");
    });
  }
  if (config.contains("schema_version") && config.contains("cases")) {
    throw InputError(origin_of("") +
                     R"(: this is a result, not a config. To repeat a case, save its "config" as a file)");
  }
  Settings settings;
  for (const auto& item : config.items()) {
    const std::string key = trimmed(item.key());
    if (key == "sweep") {
      put_sweep(settings, item.value(), origin_of);
    } else if (!is_comment_key(key)) {
      put_setting(settings.fixed, {key, item.value(), origin_of(key)});
    }
  }
  return settings;
}

Settings settings_of_file(const std::string& path) {
  const ParsedConfig parsed = parse_config(read_config_file(path), Dialect::file, path);
  return settings_of(parsed.value, [&](const std::string& key_path) { return parsed.place(path, key_path); });
}

Json override_value(const std::string& key, const std::string& text, const std::string& origin) {
  if (valid_utf8(text) != text)
    throw InputError(origin + ": the value is not UTF-8. Rename it, or link to it by a plain name");
  const bool is_text = key == "name" || key == "save" || key.ends_with(".file") || key.ends_with(".dataset");
  const std::string start = trimmed(text);
  if (!is_text && (start.starts_with('[') || start.starts_with('{'))) {
    return parse_config(text, Dialect::command_line, origin).value;
  }
  if (std::ssize(text) > limits::text_bytes) {
    throw InputError(
        fmt::format("{}: the value is too long: the limit is {} bytes", origin, limits::text_bytes));
  }
  const Json value = Json::parse(text, nullptr, false);
  return value.is_discarded() || (is_text && !value.is_string() && !value.is_null()) ? Json(text) : value;
}

void apply_override(Settings& settings, const std::string& text) {
  const std::string origin = "--set " + excerpt(valid_utf8(text));
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0)
    throw InputError(origin + ": give KEY=VALUE, such as --set shape=64x64x64");
  const std::string path = valid_utf8(trimmed(text.substr(0, equals)));
  Json value = override_value(path, text.substr(equals + 1), origin);
  const std::size_t dot = path.find('.');
  const std::string key = path.substr(0, dot);
  if (path == "sweep")
    return put_sweep(settings, value, [&](const std::string&) -> const std::string& { return origin; });
  if (key == "sweep") return put_swept(settings, {path.substr(dot + 1), value, origin});
  if (dot != std::string::npos) {
    const Setting* const earlier = find_setting(settings.fixed, key);
    Json object = earlier != nullptr && earlier->value.is_object() ? earlier->value : Json::object();
    if (earlier != nullptr && earlier->value.is_string() && path.ends_with(".dataset"))
      object["file"] = earlier->value;
    object[path.substr(dot + 1)] = value;
    value = object;
  }
  remove_setting(settings.swept, key);
  put_setting(settings.fixed, {key, value, origin});
}

void apply(const Setting& setting, const Json& value, Config& config) {
  if (!value.is_null())
    within(setting.origin + ": " + setting.key, [&] { read_key(setting.key, value, config); });
}

Index case_count(const std::vector<Setting>& swept) {
  double count = 1;
  for (const Setting& setting : swept) count *= static_cast<double>(setting.value.size());
  if (count > limits::cases) {
    throw InputError(fmt::format(
        "{}: sweep: it makes {:.0f} cases, over the limit of {}. Sweep fewer values, or split the config",
        swept.back().origin, count, limits::cases));
  }
  return static_cast<Index>(count);
}

// In a sweep over workloads, a key that belongs to one of them is left out of the other cases.
bool concerns(const std::string& key, const Request& request) {
  const Workload workload = request.workload;
  const bool solves = workload == Workload::poisson || workload == Workload::gradient;
  if (key == "halo") return workload == Workload::halo;
  if (key == "kinds" || key == "cutoff") return shows_spectrum(workload);
  if (key == "boundary")
    return workload == Workload::poisson ||
           (solves && std::ranges::count(request.boundary, Boundary::open) > 0);
  if (key == "lengths" || key == "laplacian") return solves;
  return (!key.starts_with("kernel") && key != "convolution") || workload == Workload::convolve;
}

// The case at a place in the sweep, whose last key changes fastest. There is none if it would only repeat an
// earlier one with another value of a key that is left out.
std::optional<Config> case_at(Index place, const Settings& settings, const Config& fixed,
                              const Config& defaults) {
  Config config = fixed;
  std::vector<Index> choices(settings.swept.size());
  bool workloads = false;
  for (std::size_t k = choices.size(); k-- > 0;) {
    const Setting& setting = settings.swept[k];
    choices[k] = place % std::ssize(setting.value);
    place /= std::ssize(setting.value);
    apply(setting, setting.value[choices[k]], config);
    workloads = workloads || setting.key == "workload";
  }
  if (!workloads) return config;
  for (std::size_t k = 0; k < choices.size(); k++) {
    if (choices[k] > 0 && !concerns(settings.swept[k].key, config.request)) return std::nullopt;
  }
  if (!concerns("halo", config.request)) config.request.halo = defaults.request.halo;
  if (!concerns("kinds", config.request)) config.request.kinds.clear();
  if (!concerns("cutoff", config.request)) config.request.cutoff.clear();
  if (!concerns("boundary", config.request)) config.request.boundary.clear();
  if (!concerns("lengths", config.request)) config.request.lengths.clear();
  if (!concerns("laplacian", config.request)) config.request.second_order = false;
  if (!concerns("kernel", config.request)) {
    config.kernel = defaults.kernel;
    config.request.linear = defaults.request.linear;
    config.request.kernel_shape = defaults.request.kernel_shape;
  }
  return config;
}

void number_saved_files(std::vector<Config>& cases) {
  const std::string_view mark = "{case}";
  std::set<std::string> paths;
  for (std::size_t i = 0; i < cases.size(); i++) {
    if (!cases[i].save) continue;
    std::string& path = *cases[i].save;
    for (auto at = path.find(mark); at != std::string::npos; at = path.find(mark))
      path.replace(at, mark.size(), std::to_string(i + 1));
    if (!paths.insert(path).second) {
      throw InputError(
          fmt::format("save: several cases of the sweep would overwrite {}. Put {{case}} in the path for the "
                      "case's number, "
                      "as in \"saved-{{case}}.h5\"",
                      path));
    }
  }
}

CaseList expand(Settings settings, const Config& defaults) {
  Config fixed = defaults;
  for (const Setting& setting : settings.fixed) {
    Config overruled;  // A value that the sweep replaces is checked all the same.
    apply(setting, setting.value, find_setting(settings.swept, setting.key) != nullptr ? overruled : fixed);
  }
  CaseList list{{}, !settings.swept.empty()};
  for (Index place = 0, count = case_count(settings.swept); place < count; place++) {
    std::optional<Config> config = case_at(place, settings, fixed, defaults);
    if (!config) continue;
    if (config->request.shape.empty() && config->input.signal != Signal::file) {
      throw InputError(
          R"("shape" is missing. Add one to the config, such as "shape": [64, 64, 64], or pass --set shape=64x64x64)");
    }
    list.cases.push_back(std::move(*config));
  }
  number_saved_files(list.cases);
  return list;
}

}  // namespace

CaseList load_cases(const std::optional<std::string>& path, const std::vector<std::string>& overrides,
                    const Config& defaults) {
  if (!path && overrides.empty() && defaults.request.shape.empty() && defaults.input.signal != Signal::file) {
    throw InputError(
        "there is no config. Pass --config FILE, or at least a shape, as in --set shape=64x64x64");
  }
  Settings settings = path ? settings_of_file(*path) : Settings{};
  for (const std::string& text : overrides) apply_override(settings, text);
  Config named = defaults;
  if (named.name.empty()) named.name = path ? valid_utf8(std::filesystem::path(*path).stem()) : "case";
  return expand(std::move(settings), named);
}

CaseList cases_from_json(const Json& config) {
  Config defaults;
  defaults.name = "case";
  return expand(settings_of(config, [](const std::string&) { return std::string("config"); }), defaults);
}

}  // namespace fftbench
