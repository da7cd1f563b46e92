#include "bench/config/config_keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "config/keys.h"
#include "config/passed_over_keys.h"
#include "config/size_limits.h"
#include "support/error.h"

namespace fftbench {
namespace spellings {

const Spellings<Signal> input{{Signal::random, {"random"}}, {Signal::plane_waves, {"plane-waves"}}};
const Spellings<Signal> kernel{{Signal::random, {"random"}}};
const Spellings<std::optional<Validate>> validate{{std::nullopt, {"auto"}},
                                                  {Validate::gather, {"gather"}},
                                                  {Validate::distributed, {"distributed"}},
                                                  {Validate::none, {"none"}}};
const Spellings<std::optional<Fault>> fault{
    {std::nullopt, {"none"}},          {Fault::nan, {"nan"}},
    {Fault::one_bin, {"one-bin"}},     {Fault::swap_blocks, {"swap-blocks"}},
    {Fault::conjugate, {"conjugate"}}, {Fault::scale, {"scale"}},
    {Fault::stall, {"stall"}},         {Fault::fail, {"fail"}},
    {Fault::slow_rank, {"slow-rank"}}, {Fault::slow_link, {"slow-link"}}};
const Spellings<Arrays> arrays{
    {Arrays::shared, {"shared"}}, {Arrays::own, {"own"}}, {Arrays::ghosts, {"ghosts"}}};
}  // namespace spellings

namespace {

std::string read_path(const Json& value) {
  std::string path = value.is_string() ? read_text(value) : "";
  if (path.empty()) refuse_value(value, "a file's path");
  return path;
}

DataSpec read_data(const Json& value, const Spellings<Signal>& signals) {
  const std::string example = R"({"file": "field.h5", "dataset": "/data"})";
  if (value.is_string() && value.get<std::string>().find_first_of("./") != std::string::npos) {
    return file_location(read_path(value));
  }
  if (!value.is_object()) return {read_name(value, signals, example)};
  const auto members = read_members(value, {"file", "dataset"}, example);
  if (members[0].is_null()) refuse_value(value, "a \"file\" too, as in " + example);
  return {Signal::file, read_path(members[0]), members[1].is_null() ? "" : read_text(members[1])};
}

constexpr std::array<std::pair<std::string_view, std::optional<double> Expectations::*>, 4> expectations{
    {{"max_median_s", &Expectations::max_median_s},
     {"min_speedup", &Expectations::min_speedup},
     {"max_drift", &Expectations::max_drift},
     {"max_rank_spread", &Expectations::max_rank_spread}}};

void read_expect(const Json& value, Config& config) {
  std::vector<std::string_view> names;
  for (const auto& entry : expectations) names.push_back(entry.first);
  const std::vector<Json> limits = read_members(value, names, R"({"max_median_s": 0.5})");
  config.expect = {};
  if (!limits[0].is_null()) config.expect.max_median_s = read_seconds(limits[0]);
  for (std::size_t i = 1; i < limits.size(); i++) {
    if (limits[i].is_null()) continue;
    if (!limits[i].is_number() || limits[i].get<double>() < 0)
      within(std::string(names[i]), [&] {
        refuse_value(limits[i], i == 1 ? "a ratio, such as 1.5" : "a fraction, such as 0.2 for 20%");
      });
    config.expect.*expectations[i].second = limits[i].get<double>();
  }
}

Json write_expect(const Config& config) {
  Json limits;
  for (const auto& [name, member] : expectations) {
    if (config.expect.*member) limits[std::string(name)] = *(config.expect.*member);
  }
  return limits;
}

Baseline read_baseline(const Json& value) {
  const std::string example = R"({"module": "my_fft.so"})";
  if (value.is_object()) return {read_path(read_members(value, {"module"}, example)[0]), true};
  Spellings<std::string_view> names{{"all", {"all"}}};
  for (const ShippedBaseline& shipped : shipped_baselines) names.push_back({shipped.name, {shipped.name}});
  return {std::string(read_name(value, names, example))};
}

Json write_baselines(const Config& config) {
  Json list = Json::array();
  for (const auto& [name, is_users] : config.baselines)
    list.push_back(is_users ? Json{{"module", name}} : Json(name));
  return list;
}

void read_baselines(const Json& value, Config& config) {
  config.baselines.clear();
  if (is_word(value, "none")) return;
  for (const Json& item : read_items(value)) {
    const Baseline baseline = read_baseline(item);
    if (std::count(config.baselines.begin(), config.baselines.end(), baseline) == 0)
      config.baselines.push_back(baseline);
  }
}

Json write_data(const DataSpec& data) {
  if (data.signal != Signal::file) return spell(spellings::input, data.signal);
  return {{"file", data.file}, {"dataset", data.dataset.empty() ? Json() : Json(data.dataset)}};
}

void read_fill(const Json& value, Config& config) {
  const Json number = value.is_string() ? Json::parse(value.get<std::string>(), nullptr, false) : value;
  if (number.is_number()) {
    config.fill = number.get<double>();
  } else if (is_word(value, "missing") || is_word(value, "keep")) {
    config.fill = is_word(value, "keep") ? std::nullopt : std::optional<double>(NAN);
  } else {
    refuse_value(value, R"("missing", "keep", or the number that stands in for missing values)");
  }
}

Json write_fill(const Config& config) {
  if (!config.fill) return "keep";
  return std::isnan(*config.fill) ? Json("missing") : Json(*config.fill);
}

constexpr Key<Config> keys[] = {
    {"name", [](const Json& v, Config& c) { c.name = read_text(v); },
     [](const Config& c) { return Json(c.name); }},
    {"kernel", [](const Json& v, Config& c) { c.kernel = read_data(v, spellings::kernel); },
     [](const Config& c) { return write_data(c.kernel); }},
    {"input", [](const Json& v, Config& c) { c.input = read_data(v, spellings::input); },
     [](const Config& c) { return write_data(c.input); }},
    {"seed", [](const Json& v, Config& c) { c.seed = read_unsigned(v); },
     [](const Config& c) { return Json(c.seed); }},
    {"save", [](const Json& v, Config& c) { c.save = read_path(v); },
     [](const Config& c) { return or_null(c.save); }},
    named_key<Config, &Config::validate, spellings::validate>("validate"),
    {"duration_s", [](const Json& v, Config& c) { c.duration_s = read_seconds(v); },
     [](const Config& c) { return or_null(c.duration_s); }},
    {"expect", read_expect, write_expect},
    count_key<Config, &Config::warmup, 0, limits::iterations>("warmup"),
    count_key<Config, &Config::iterations, 1, limits::iterations>("iterations"),
    {"baselines", read_baselines, write_baselines},
    {"timeout_s", [](const Json& v, Config& c) { c.timeout_s = read_seconds(v); },
     [](const Config& c) { return Json(c.timeout_s); }},
    {"inject", [](const Json& v, Config& c) { c.inject = read_name(v, spellings::fault); },
     [](const Config& c) { return c.inject ? Json(name_of(*c.inject)) : Json(); }},
    named_key<Config, &Config::arrays, spellings::arrays>("arrays"),
    {"check_adjoint", [](const Json& v, Config& c) { c.checks_adjoint = read_flag(v); },
     [](const Config& c) { return Json(c.checks_adjoint); }},
    {"unpack", [](const Json& v, Config& c) { c.unpack = read_flag(v); },
     [](const Config& c) { return Json(c.unpack); }},
    {"fill", read_fill, write_fill},
};

static_assert(std::ranges::equal(keys, passed_over_keys, {}, &Key<Config>::name));

}  // namespace

std::string name_of(Validate value) { return spell(spellings::validate, value); }
std::string name_of(Fault value) { return spell(spellings::fault, value); }

std::vector<std::string> config_key_names() {
  const Json all = config_json({});
  std::vector<std::string> names;
  for (const auto& item : all.items()) names.push_back(item.key());
  names.emplace_back("sweep");
  return names;
}

void require_known_key(const std::string& name) {
  if (find_request_key(name) != nullptr || std::ranges::count(keys, name, &Key<Config>::name) > 0) return;
  const std::string word = folded(name);
  if (word == "output") refuse_key(name, R"(Results go where --output says, and arrays where "save" says)");
  if (word == "ranks" || word == "nodes")
    refuse_key(name, R"(The launcher sets the ranks, and "pdims" their grid)");
  std::vector<std::string_view> names{"sweep"};
  for (const auto& key : keys) names.push_back(key.name);
  refuse_key(name, suggest_key(name, names,
                               {{"niter", "iterations"},
                                {"iters", "iterations"},
                                {"repeats", "iterations"},
                                {"ntrials", "iterations"},
                                {"file", "input"},
                                {"dataset", "input"},
                                {"max-median-s", "expect"},
                                {"validation", "validate"}}));
}

void read_key(const std::string& name, const Json& value, Config& config) {
  if (const Key<Request>* key = find_request_key(name)) return key->read(value, config.request);
  std::ranges::find(keys, name, &Key<Config>::name)->read(value, config);
}

Json config_json(const Config& config) {
  Json json{{"name", config.name}};
  json.update(request_json(config.request));
  for (const auto& key : keys) json[std::string(key.name)] = key.write(config);
  // A default that a file's header may overrule stays null until the file has been read.
  if (config.input.signal == Signal::file && !config.request.real) json["transform"] = nullptr;
  if (config.input.signal == Signal::file && !config.request.batch) json["batch"] = nullptr;
  return json;
}

DataSpec file_location(const std::string& text) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  // A colon may also be part of a file's or a folder's name.
  for (auto colon = text.find(':', 1); colon != std::string::npos; colon = text.find(':', colon + 1)) {
    if (fs::exists(text.substr(0, text.find('/', colon)), ignored)) continue;
    const fs::path file = text.substr(0, colon);
    const bool complete =
        file.extension() == ".h5" || file.extension() == ".hdf5" || fs::is_regular_file(file, ignored);
    if (text[colon + 1] == '/' || complete) return {Signal::file, file, text.substr(colon + 1)};
  }
  return {Signal::file, text, ""};
}

}  // namespace fftbench
