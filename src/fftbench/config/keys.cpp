#include "config/keys.h"

#include <fmt/core.h>

#include "config/config_text.h"
#include "config/passed_over_keys.h"
#include "config/size_limits.h"
#include "support/error.h"

namespace fftbench {
namespace {

constexpr std::size_t max_axes = 3;

template <class Read>
auto read_per_axis(const Json& value, const std::string& example, Read read, bool split_at_x = false) {
  const std::vector<Json> items = read_items(value, split_at_x);
  if (items.empty() || items.size() > max_axes)
    refuse_value(value, "a list of one to three entries, such as " + example);
  std::vector<decltype(read(value))> list;
  for (const Json& item : items) list.push_back(read(item));
  return list;
}

Index read_extent(const Json& value) { return read_integer(value, 1, limits::extent); }

void read_shape(const Json& value, Request& request) {
  const std::string text = value.is_string() ? trimmed(value.get<std::string>()) : "";
  for (const std::string_view cubed : {"^3", "**3", "\u00b3"}) {
    if (text.ends_with(cubed)) {
      request.shape.assign(3, read_extent(text.substr(0, text.size() - cubed.size())));
      return;
    }
  }
  if (value.is_object() || value.is_boolean())
    refuse_value(value, "a list of extents, such as [512, 512, 512]");
  request.shape = read_per_axis(value, "[512, 512, 512]", read_extent, true);
  if (request.shape.size() == 1 && !value.is_array() && !text.starts_with('[') && !text.starts_with('(')) {
    throw InputError(fmt::format(
        "{0} alone is ambiguous. Give [{0}, {0}, {0}] for a cube, or [{0}] for one axis", request.shape[0]));
  }
}

void read_pdims(const Json& value, Request& request) {
  request.pdims = {};
  if (is_word(value, "auto")) return;
  const std::vector<Json> items = read_items(value, true);
  if (items.size() != 2) refuse_value(value, R"(two entries, such as [2, 4] or [1, "auto"], or just "auto")");
  request.pdims = {read_count(items[0], 1, limits::ranks), read_count(items[1], 1, limits::ranks)};
  if (Index{request.pdims[0].value_or(1)} * request.pdims[1].value_or(1) > limits::ranks) {
    refuse_value(value, fmt::format("a grid within the limit of {} ranks", limits::ranks));
  }
}

template <std::optional<bool> Request::*Member>
void read_flag_or_auto(const Json& value, Request& request) {
  try {
    request.*Member = is_word(value, "auto") ? std::nullopt : std::optional(read_flag(value));
  } catch (const InputError&) {
    refuse_value(value, R"(true, false or "auto")");
  }
}

template <std::optional<bool> Request::*Member>
Json write_flag_or_auto(const Request& request) {
  return request.*Member ? Json(*(request.*Member)) : Json("auto");
}

void read_engine(const Json& value, Request& request) {
  request.engine.clear();
  const auto engines = read_per_axis(value, R"(["native", "vendor", "native"])",
                                     [](const Json& item) { return read_name(item, spellings::engine); });
  for (const auto& engine : engines) {
    if (engine) request.engine.push_back(*engine);
  }
  if (!request.engine.empty() && request.engine.size() != engines.size()) {
    refuse_value(value, R"("native" or "vendor" for every axis, or just "auto")");
  }
}

void read_axes(const Json& value, Request& request) {
  request.axes.clear();
  if (is_word(value, "all")) return;
  request.axes = read_per_axis(value, "[0, 1, 2] or [-1]", [](const Json& item) {
    try {
      return static_cast<int>(read_integer(item, -3, 2));
    } catch (const InputError&) {
      throw InputError(
          fmt::format("axis {} is out of range. Give 0, 1 or 2, or -1, -2 or -3 to count from the end; the "
                      "batch is no axis",
                      shown(item)));
    }
  });
}

void read_halo(const Json& value, Request& request) {
  const auto members = read_members(value, {"width", "periodic", "mode"},
                                    R"({"width": [1, 1, 1], "periodic": [true, true, false]})");
  HaloSpec halo{{1}, {true}};
  const char* member = "width";
  try {
    const auto read_width = [](const Json& item) { return read_integer(item, 0, limits::extent); };
    if (!members[0].is_null()) halo.width = read_per_axis(members[0], "[1, 1, 1]", read_width, true);
    member = "periodic";
    if (!members[1].is_null()) halo.periodic = read_per_axis(members[1], "[true, true, false]", read_flag);
    member = "mode";
    if (!members[2].is_null()) halo.adds = read_name(members[2], spellings::halo_adds);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", member, error.what()));
  }
  request.halo = halo;
}

void read_kernel_shape(const Json& value, Request& request) {
  const std::vector<Json> items = read_items(value, true);
  if (items.empty() || items.size() > dims) refuse_value(value, "a list of extents, such as [3, 3, 3]");
  request.kernel_shape.clear();
  for (const Json& item : items) request.kernel_shape.push_back(read_extent(item));
}

void read_wire(const Json& value, Request& request) {
  constexpr int widest_precision = 64;
  const Json name = value.is_number() ? Json(fmt::format("{}", value.get<double>())) : value;
  const Json bits = name.is_string() ? Json::parse(name.get<std::string>(), nullptr, false) : name;
  const bool is_wide = bits.is_number_integer() && bits >= widest_precision;
  request.wire = is_wide ? std::nullopt : read_name(name, spellings::wire);
}

// Stored configs have these keys, which have no effect.
constexpr Key<Request> retired_key(std::string_view name) {
  return {name, [](const Json& /*value*/, Request& /*request*/) {}, nullptr};
}
constexpr Key<Request> retired_keys[] = {retired_key("input_bound"), retired_key("kernel_gain")};

void read_transform(const Json& value, Request& request) {
  const std::string name =
      read_name(value, Spellings<std::string>{{"r2c", {"r2c"}}, {"c2c", {"c2c"}}, {"r2r", {"r2r"}}});
  request.real = name != "c2c";
  request.real_to_real = name == "r2r";
}

template <auto Member, const auto& Table>
void read_kinds(const Json& value, Request& request) {
  request.*Member = read_per_axis(value, fmt::format(R"(["{}", "{}"])", Table[0].names[0], Table[2].names[0]),
                                  [](const Json& item) { return read_name(item, Table); });
}

void read_cutoff(const Json& value, Request& request) {
  request.cutoff = read_per_axis(value, "[85, 85, null]", [](const Json& item) {
    if (item.is_null() || is_word(item, "none") || is_word(item, "null")) return no_cutoff;
    return is_word(item, "2/3") ? two_thirds : read_integer(item, 0, limits::extent, "2/3");
  });
  if (std::ranges::count(request.cutoff, no_cutoff) == std::ssize(request.cutoff)) request.cutoff.clear();
}

void read_lengths(const Json& value, Request& request) {
  request.lengths = read_per_axis(
      value, "[6.283, 2, 3.142]",
      [](const Json& item) {
        const Json side = item.is_string() ? Json::parse(item.get<std::string>(), nullptr, false) : item;
        if (!side.is_number() || side <= 0 || !std::isfinite(side.get<double>()))
          refuse_value(item, "a finite number above 0");
        return side.get<double>();
      },
      true);
  if (std::ranges::count(request.lengths, default_side) == std::ssize(request.lengths))
    request.lengths.clear();
}

void read_bricks(const Json& value, Request& request) {
  request.bricks = read_per_axis(
      value, "[2, 2, 2]", [](const Json& item) { return read_integer(item, 1, limits::bricks); }, true);
}

// An entry for each of the axes, or null for none.
template <class Value, class Write>
Json write_per_axis(std::vector<Value> values, const Request& request, Write write) {
  const std::size_t axes = request.axes.empty() ? request.shape.size() : request.axes.size();
  if (values.size() == 1 && axes > 1) values.assign(axes, Value{values.front()});
  Json list;
  for (const Value& value : values) list.push_back(write(value));
  return list;
}

Json write_kinds(const Request& request) {
  std::vector<AxisKind> kinds = request.kinds;
  if (kinds.empty() && request.real_to_real && shows_spectrum(request.workload)) kinds = {AxisKind::dct2};
  if (std::ranges::count(kinds, AxisKind::fft) == std::ssize(kinds) && !request.real_to_real) return {};
  return write_per_axis(kinds, request, [](AxisKind kind) { return name_of(kind); });
}

Json write_cutoff(const Request& request) {
  return write_per_axis(request.cutoff, request, [](Index largest) {
    return largest == no_cutoff ? Json() : largest == two_thirds ? Json("2/3") : Json(largest);
  });
}

Json write_boundary(const Request& request) {
  if (std::ranges::count(request.boundary, Boundary::periodic) == std::ssize(request.boundary)) return {};
  return write_per_axis(request.boundary, request,
                        [](Boundary boundary) { return spell(spellings::boundary, boundary); });
}

Json write_pdims(const Request& request) {
  if (!request.pdims[0] && !request.pdims[1]) return "auto";
  return Json::array({or_auto(request.pdims[0]), or_auto(request.pdims[1])});
}

Json write_engine(const Request& request) {
  if (request.engine.size() > 1) return write_names(request.engine);
  return request.engine.empty() ? "auto" : name_of(request.engine[0]);
}

Json write_axes(const Request& request) {
  const auto count = static_cast<int>(request.shape.size());
  Json axes = Json::array();
  for (int axis = 0; request.axes.empty() && axis < count; axis++) axes.push_back(axis);
  for (const int axis : request.axes) axes.push_back(axis < 0 && axis >= -count ? axis + count : axis);
  return axes.empty() ? Json() : axes;
}

Json write_halo(const Request& request) {
  if (!request.halo && request.workload != Workload::halo) return {};
  HaloSpec halo = request.halo.value_or(HaloSpec{{1}, {true}});
  const std::size_t count = std::max<std::size_t>(request.shape.size(), 1);
  if (halo.width.size() == 1) halo.width.assign(count, Index{halo.width[0]});
  if (halo.periodic.size() == 1) halo.periodic.assign(count, static_cast<bool>(halo.periodic[0]));
  Json members{{"width", halo.width}, {"periodic", halo.periodic}};
  if (halo.adds) members["mode"] = spell(spellings::halo_adds, true);
  return members;
}

constexpr Key<Request> keys[] = {
    {"shape", read_shape, [](const Request& r) { return r.shape.empty() ? Json() : Json(r.shape); }},
    {"pdims", read_pdims, write_pdims},
    named_key<Request, &Request::backend, spellings::backend>("backend"),
    named_key<Request, &Request::between_nodes, spellings::carrier>("between_nodes"),
    {"combine", read_flag_or_auto<&Request::combine>, write_flag_or_auto<&Request::combine>},
    {"gpu_aware_mpi", read_flag_or_auto<&Request::gpu_aware_mpi>,
     write_flag_or_auto<&Request::gpu_aware_mpi>},
    named_key<Request, &Request::device, spellings::device>("device"),
    {"engine", read_engine, write_engine},
    named_key<Request, &Request::planning, spellings::planning>("planning"),
    {"transform", read_transform, [](const Request& r) { return Json(transform_name(r)); }},
    {"precision", [](const Json& v, Request& r) { r.precision = read_name(v, spellings::precision); },
     [](const Request& r) { return Json(name_of(r.precision.value_or(Scalar::float32))); }},
    named_key<Request, &Request::layout, spellings::layout>("layout"),
    named_key<Request, &Request::norm, spellings::norm>("norm"),
    {"in_place", [](const Json& v, Request& r) { r.in_place = read_flag(v); },
     [](const Request& r) { return Json(r.in_place); }},
    named_key<Request, &Request::any_strides, spellings::any_strides>("strides"),
    {"overwrite_input", [](const Json& v, Request& r) { r.overwrites_input = read_flag(v); },
     [](const Request& r) { return Json(r.overwrites_input); }},
    named_key<Request, &Request::batch_last, spellings::batch_last>("batch_axis"),
    {"axes", read_axes, write_axes},
    {"batch", [](const Json& v, Request& r) { r.batch = read_extent(v); },
     [](const Request& r) { return Json(r.batch.value_or(1)); }},
    count_key<Request, &Request::chunks, 1, limits::chunks>("chunks"),
    count_key<Request, &Request::threads, 1, limits::threads>("threads"),
    {"wire", read_wire, [](const Request& r) { return r.wire ? Json(*r.wire) : Json("exact"); }},
    named_key<Request, &Request::workload, spellings::workload>("workload"),
    {"halo", read_halo, write_halo},
    named_key<Request, &Request::linear, spellings::linear>("convolution"),
    {"kernel_shape", read_kernel_shape,
     [](const Request& r) { return r.kernel_shape.empty() ? Json() : Json(r.kernel_shape); }},
    {"kinds", read_kinds<&Request::kinds, spellings::kind>, write_kinds},
    {"cutoff", read_cutoff, write_cutoff},
    {"bricks", read_bricks, [](const Request& r) { return r.bricks.empty() ? Json() : Json(r.bricks); }},
    {"boundary", read_kinds<&Request::boundary, spellings::boundary>, write_boundary},
    {"lengths", read_lengths, [](const Request& r) { return write_per_axis(r.lengths, r, std::identity()); }},
    named_key<Request, &Request::second_order, spellings::second_order>("laplacian"),
};

}  // namespace

const Key<Request>* find_request_key(const std::string& name) {
  const auto* key = std::ranges::find(keys, name, &Key<Request>::name);
  if (key != std::end(keys)) return key;
  key = std::ranges::find(retired_keys, name, &Key<Request>::name);
  return key != std::end(retired_keys) ? key : nullptr;
}

std::string suggest_key(const std::string& name, std::vector<std::string_view> names,
                        std::map<std::string, std::string> synonyms) {
  synonyms.insert({{"gdims", "shape"},
                   {"dims", "shape"},
                   {"size", "shape"},
                   {"n", "shape"},
                   {"grid", "pdims"},
                   {"mesh", "pdims"},
                   {"dtype", "precision"},
                   {"type", "precision"},
                   {"howmany", "batch"},
                   {"width", "halo"},
                   {"periodic", "halo"},
                   {"dealias", "cutoff"},
                   {"dealiasing", "cutoff"},
                   {"bc", "boundary"}});
  std::ranges::transform(keys, std::inserter(names, names.begin()), &Key<Request>::name);
  const std::string word = folded(name);
  const Nearest nearest =
      synonyms.contains(word) ? Nearest{synonyms.at(word), true} : nearest_name(name, names);
  return nearest.close ? fmt::format("Did you mean \"{}\"?", nearest.name) : "docs/config.md lists them all";
}

void refuse_key(const std::string& name, const std::string& advice) {
  throw InputError(fmt::format("unknown key \"{}\". {}", excerpt(name), advice));
}

Json request_json(const Request& request) {
  Json json = Json::object();
  for (const auto& key : keys) json[std::string(key.name)] = key.write(request);
  return json;
}

Request read_request(const std::string& text, const std::function<void(Json&)>& adjust) {
  Json config = parse_config(text, Dialect::file, "the config").value;
  if (!config.is_object())
    within("the config",
           [&] { refuse_value(config, R"(one JSON object, such as {"shape": [64, 64, 64]})"); });
  if (adjust) adjust(config);
  Request request;
  for (const auto& item : config.items()) {
    const std::string name = trimmed(item.key());
    if (is_comment_key(name) || (name == "sweep" && item.value().empty())) continue;
    if (name == "sweep") throw InputError("sweep: a plan is for one case. Make a plan for each value");
    const Key<Request>* key = find_request_key(name);
    if (key == nullptr && std::ranges::count(passed_over_keys, name) == 0)
      refuse_key(name, suggest_key(name));
    if (key != nullptr && !item.value().is_null()) within(name, [&] { key->read(item.value(), request); });
  }
  return request;
}

}  // namespace fftbench
