#include "bench/config/config.h"

#include <nlohmann/json.hpp>
#include <random>

#include "bench/config/config_keys.h"
#include "io/support.h"

namespace fftbench {
namespace {

using Words = std::vector<std::string>;

CaseList load(const std::string& text, const Words& overrides = {}) {
  const ScratchFolder folder;
  return load_cases(folder.write("cube.json", text), overrides);
}

Json only_case(const std::string& text, const Words& overrides = {}) {
  const CaseList list = load(text, overrides);
  EXPECT_EQ(list.cases.size(), 1U);
  return config_json(list.cases.at(0));
}

std::string column(const CaseList& list, const std::string& key) {
  Json values = Json::array();
  for (const Config& config : list.cases) values.push_back(config_json(config)[key]);
  return values.dump();
}

const char* const every_key = R"({
  "name": "all", "shape": [4, 6, 8], "pdims": [2, "auto"], "backend": "mpi-p2p", "between_nodes": "nccl",
  "combine": true, "gpu_aware_mpi": false, "device": "gpu",
  "engine": ["native", "vendor", "native"], "planning": "measure", "transform": "c2c", "precision": "float64",
  "layout": "transposed", "norm": "ortho", "in_place": true,
  "strides": "any", "overwrite_input": true, "batch_axis": "last", "axes": [2, 0], "batch": 3, "chunks": 4, "threads": 2,
  "wire": 24, "workload": "convolve", "halo": {"width": [1, 0, 2], "periodic": [true, false, true]},
  "convolution": "linear", "kernel_shape": [1, 3, 3],
  "kinds": ["dct2", "dst4"], "cutoff": [2, null], "bricks": [1, 2, 2], "boundary": ["periodic", "neumann"],
  "lengths": [1.5, 2.0], "laplacian": "second-order",
  "kernel": {"file": "k.h5", "dataset": "/k"}, "input": "plane-waves",
  "seed": 18446744073709551615, "save": "out.h5", "validate": "distributed", "duration_s": 1.5,
  "expect": {"max_median_s": 0.25}, "warmup": 0, "iterations": 7, "baselines": ["cufft", "fftw-mpi"],
  "timeout_s": 2.5, "inject": "one-bin", "arrays": "ghosts", "check_adjoint": true, "unpack": false, "fill": -1.5})";

TEST(Config, EveryKeyIsReadAndWrittenBack) { EXPECT_EQ(only_case(every_key), Json::parse(every_key)); }

TEST(Config, DefaultsAreSpelledOutAndReadBack) {
  const Json json = only_case(R"({"shape": [4, 6, 8]})");
  EXPECT_EQ(json, Json::parse(R"({
    "name": "cube", "shape": [4, 6, 8], "pdims": "auto", "backend": "auto", "between_nodes": "auto",
    "combine": "auto", "gpu_aware_mpi": "auto", "device": "auto", "engine": "auto",
    "planning": "auto", "transform": "r2c", "precision": "float32", "layout": "natural", "norm": "backward",
    "in_place": false, "strides": "dense", "overwrite_input": false, "batch_axis": "first",
    "axes": [0, 1, 2], "batch": 1, "chunks": "auto", "threads": "auto", "wire": "exact",
    "workload": "fft", "halo": null, "convolution": "circular", "kernel_shape": null,
    "kinds": null, "cutoff": null, "bricks": null, "boundary": null, "lengths": null,
    "laplacian": "spectral", "kernel": "random", "input": "random", "seed": 12345,
    "save": null, "validate": "auto", "duration_s": null, "expect": null, "warmup": "auto", "iterations": "auto",
    "baselines": [], "timeout_s": 600.0, "inject": null, "arrays": "shared", "check_adjoint": false, "unpack": true,
    "fill": "missing"})"));
  EXPECT_EQ(config_json(cases_from_json(json).cases.at(0)), json);
}

TEST(Config, StoredWiresAndTheirBoundsStillOpen) {
  const auto with_wire = [](const std::string& keys) {
    return only_case(R"({"shape": [4, 6], "wire": )" + keys + "}");
  };
  EXPECT_EQ(with_wire(R"("float16", "input_bound": 2.5, "kernel_gain": 9)"), with_wire("16"));
  EXPECT_EQ(with_wire(R"("float32")")["wire"], 32);
  EXPECT_EQ(with_wire("64")["wire"], "exact");
  EXPECT_THROW(with_wire("20"), InputError);
}

TEST(Config, WhatAFileDecidesStaysOpen) {
  const Json json = only_case(R"({"input": {"file": "a.h5"}})");
  for (const char* key : {"shape", "transform", "axes", "batch"}) EXPECT_TRUE(json[key].is_null()) << key;
  EXPECT_EQ(config_json(cases_from_json(json).cases.at(0)), json);
}

TEST(Config, TypedFormsEqualTheCleanOne) {
  const std::string clean =
      R"({"shape": [16, 16, 16], "pdims": [2, 4], "precision": "float64", "backend": "mpi-p2p"})";
  const std::string rest = R"("pdims": [2, 4], "precision": "float64", "backend": "mpi-p2p"})";
  Words forms{
      "\xEF\xBB\xBF" + clean,
      "// one\r\n# two\r{ /* three\r\n */ \"shape\": [16, 16, 16], // \"shape\": 1\r\n" + rest + "\r\n// end",
      R"({"shape": [16, 16, 16,], "pdims": "2x4", "precision": "double", "backend": "MPI_P2P",})",
      R"({'shape': [16, 16, 16], 'pdims': ['2', 4.0], 'precision': ' Float64 ', 'backend': 'mpi-p2p', 'in_place': False, 'save': None})",
      R"({"$schema": "config.schema.json", "//": "a", "//": "b", "shape": [16, 16, 16], "axes": [-3, 1, -1], "batch": "1", )" +
          rest};
  for (const char* shape :
       {R"([16.0, "16", 1.6e1])", R"("16x16x16")", R"("16 X 16 X 16")", "\"16\u00d716\u00d716\"",
        R"("16, 16, 16")", R"("16^3")", R"x("(16, 16, 16)")x", "\u00a0[16,\u00a016, 16]"}) {
    forms.push_back(std::string("{\"shape\": ") + shape + ", " + rest);
  }
  std::string utf16 = "\xFF\xFE";
  for (const char c : clean) utf16.append({c, '\0'});
  forms.push_back(utf16);
  for (const std::string& form : forms) EXPECT_EQ(only_case(form), only_case(clean)) << form;
}

TEST(Config, CommentMarksInStringsAreText) {
  EXPECT_EQ(only_case(R"({"shape": [4], "name": "a // b /* c */ # \"d\", ] it's \\"})")["name"],
            R"(a // b /* c */ # "d", ] it's \)");
}

TEST(Config, RefusalsNameThePlaceAndTheCause) {
  const std::pair<std::string, Words> cases[] = {
      {"", {"cube.json", "empty"}},
      {"[1]", {"one JSON object"}},
      {"{\n\"shape\": [4]\n\"seed\": 1}", {"cube.json, line 3", "not valid JSON", "comma"}},
      {"{\"shape\": [4, 4\n", {"line 1", "end of input"}},
      {"{\"shape\": [4,, 4]}", {"not valid JSON"}},
      {"{\"shape\": [4]} {}", {"not valid JSON"}},
      {"{\"shape\": [4], \"seed\": 1 2}", {"not valid JSON"}},
      {"{\"shape\": [4], \"timeout_s\": NaN}", {"NaN"}},
      {"{\"shape\": [4], \"timeout_s\": 1e999}", {"1e999"}},
      {"{\u201cshape\u201d: [4]}", {"curly quotes"}},
      {"{\"shape\": [4], /* open", {"never ends"}},
      {"{\"shape\": [4], \"name\": \"caf\xE9\"}", {"UTF-8"}},
      {"{\"shape\": [4],\n\n\"\\u0073hape\": [8]}", {"line 3", "duplicate key \"shape\"", "line 1"}},
      {R"({"sweep": {"shape": [[4]], "shape": [[8]]}})", {"duplicate key \"shape\""}},
      {"{\"shape\": [4],\n\"bakend\": \"mpi\"}", {"line 2", "unknown key \"bakend\"", "\"backend\""}},
      {R"({"gdims": [4]})", {"Did you mean \"shape\""}},
      {R"({"shape": [4], "timeout": 1})", {"Did you mean \"timeout_s\""}},
      {R"({"shape": [4], "halo": {"widths": 1}})", {"halo", "\"width\""}},
      {R"({"shape": [4], "backend": "ncl"})", {"backend", "Did you mean \"nccl\"", "\"peer\""}},
      {R"({"seed": 1})", {"\"shape\" is missing"}},
      {R"({"shape": 512})", {"shape", "ambiguous", "[512, 512, 512]"}},
      {R"({"shape": "1,024"})", {"shape", "024"}},
      {R"({"shape": [4, 4.5]})", {"shape", "4.5", "whole number"}},
      {R"({"shape": [4, 0]})", {"shape", "from 1"}},
      {R"({"shape": [true]})", {"shape", "true"}},
      {R"({"shape": [4, 4, 4, 4]})", {"shape", "one to three"}},
      {R"({"shape": [18446744073709551615]})", {"shape", "limit"}},
      {R"({"shape": [4], "pdims": [-2, -2]})", {"pdims", "negative"}},
      {R"({"shape": [4], "pdims": [4, 1073741825]})", {"pdims", "limit"}},
      {R"({"shape": [4], "pdims": [65536, 65536]})", {"pdims", "limit"}},
      {R"({"shape": [4], "pdims": 4})", {"pdims", "two entries"}},
      {R"({"shape": [4], "axes": [3]})", {"axes", "axis 3", "out of range"}},
      {R"({"shape": [4], "axes": []})", {"axes"}},
      {R"({"shape": [4], "halo": {"width": [-1]}})", {"halo", "width", "negative"}},
      {R"({"shape": [4], "engine": ["auto", "native"]})", {"engine"}},
      {R"({"shape": [4], "seed": -1})", {"seed"}},
      {R"({"shape": [4], "seed": 1e19})", {"seed"}},
      {R"({"shape": [4], "timeout_s": "10s"})", {"timeout_s", "without a unit"}},
      {R"({"shape": [4], "save": "a\u0000b"})", {"save"}},
      {R"({"shape": [4], "input": {"dataset": "/x"}})", {"input", "\"file\""}},
      {R"({"schema_version": 1, "cases": []})", {"a result"}},
      {R"({"shape": [4], "sweep": {"seed": []}})", {"sweep", "seed", "one or more"}},
      {R"({"shape": [4], "sweep": {"sweep": [{}]}})", {"sweep"}},
      {"{\"shape\": [4], \"sweep\": {\n\"norm\": [\"ortho\", 3]}}", {"line 2", "norm", "3"}},
      {R"({"shape": [4], "save": "a.h5", "sweep": {"seed": [1, 2]}})", {"save", "{case}"}},
  };
  for (const auto& refused : cases) expect_refusal([&] { load(refused.first); }, refused.second);
  expect_refusal([] { load_cases("no/such.json", {}); }, {"no/such.json", "No such file"});
  expect_refusal([] { load_cases(".", {}); }, {"directory"});
}

TEST(Config, LimitsAreStated) {
  expect_refusal([] { load(std::string(2 << 20, ' ')); }, {"limit", "1 MiB"});
  expect_refusal([] { load(std::string(500'000, '[')); }, {"nesting", "16"});
  expect_refusal([] { load("{}", {"shape=" + std::string(100'000, '[')}); }, {"nesting", "16"});
  expect_refusal([] { load("{\"name\": \"" + std::string(5000, 'a') + "\"}"); }, {"too long", "4096"});
  const Json values = std::vector<int>(100, 1);
  Json config{{"shape", {4}}, {"sweep", {{"seed", values}, {"batch", values}}}};
  EXPECT_EQ(cases_from_json(config).cases.size(), 10'000U);
  config["sweep"]["chunks"] = values;
  expect_refusal([&] { cases_from_json(config); }, {"sweep", "1000000 cases", "10000"});
}

TEST(Config, DamagedTextIsReadOrRefusedButNeverCrashes) {
  const ScratchFolder folder;
  std::mt19937 random(1);
  const std::string marks = "{}[]:,\"'\\/*#\n 0-e.x\xC3\xFF";
  int refused = 0;
  for (int round = 0; round < 1000; round++) {
    std::string text = every_key;
    for (auto edits = 1 + random() % 3; edits > 0; edits--)
      text.replace(random() % text.size(), random() % 3, random() % 2, marks[random() % marks.size()]);
    try {
      const Json json = config_json(load_cases(folder.write("a.json", text), {}).cases.at(0));
      EXPECT_EQ(config_json(cases_from_json(Json::parse(json.dump())).cases.at(0)), json);
    } catch (const InputError&) {
      refused++;
    }
  }
  EXPECT_GT(refused, 500);
  EXPECT_LT(refused, 1000);
}

TEST(Overrides, TakeJsonOrBareWords) {
  const Json json =
      only_case(every_key, {"shape=8x8", "pdims=[1,auto]", "name=1e3", "baselines=[fftw-mpi]", "halo.width=3",
                            "input=a.h5:/g/x", "save=null", "seed=1", "seed=2", "kernel.dataset=7"});
  const Json expected =
      Json::parse(R"({"shape": [8, 8], "pdims": [1, "auto"], "name": "1e3", "baselines": ["fftw-mpi"],
    "halo": {"width": [3, 3], "periodic": [true, false, true]}, "input": {"file": "a.h5", "dataset": "/g/x"},
    "save": null, "seed": 2, "kernel": {"file": "k.h5", "dataset": "7"}})");
  for (const auto& item : expected.items()) EXPECT_EQ(json[item.key()], item.value());
  EXPECT_EQ(load_cases({}, {"shape=[4]"}).cases.at(0).request.shape, std::vector<Index>{4});
  expect_refusal([] { load_cases({}, {}); }, {"--config", "--set shape"});
  expect_refusal([] { load_cases({}, {"shape"}); }, {"KEY=VALUE"});
  expect_refusal([] { load_cases({}, {"shape=[4,4"}); }, {"--set shape=[4,4", "not valid JSON"});
  expect_refusal([] { load_cases({}, {"shap=[4]"}); }, {"--set shap=[4]", "\"shape\""});
}

TEST(Sweep, IsAProductWhoseLastKeyChangesFastest) {
  const CaseList list = load(
      R"({"save": "{case}.h5", "sweep": {"shape": [[4, 4], "8x8x8"], "expect": [null, {"max_median_s": 1}]}})");
  EXPECT_TRUE(list.swept);
  EXPECT_EQ(column(list, "shape"), "[[4,4],[4,4],[8,8,8],[8,8,8]]");
  EXPECT_EQ(column(list, "expect"), R"([null,{"max_median_s":1.0},null,{"max_median_s":1.0}])");
  EXPECT_EQ(column(list, "save"), R"(["1.h5","2.h5","3.h5","4.h5"])");
}

TEST(Sweep, BeatsTheFileAndYieldsToTheCommandLine) {
  const std::string text = R"({"shape": [4], "seed": 9, "sweep": {"seed": [1, null]}})";
  EXPECT_EQ(column(load(text), "seed"), "[1,12345]");
  EXPECT_EQ(column(load(text, {"seed=5"}), "seed"), "[5]");
  EXPECT_FALSE(load(text, {"seed=5"}).swept);
  EXPECT_EQ(column(load(text, {"sweep=null"}), "seed"), "[9]");
  EXPECT_EQ(column(load(text, {"sweep.batch=[2,3]"}), "batch"), "[2,3,2,3]");
}

TEST(Sweep, GivesEachWorkloadOnlyItsOwnKeys) {
  const CaseList list = load(R"({"shape": [4], "halo": {"width": 2},
    "sweep": {"workload": ["fft", "halo", "convolve"], "convolution": ["linear", "circular"]}})");
  EXPECT_EQ(column(list, "workload"), R"(["fft","halo","convolve","convolve"])");
  EXPECT_EQ(column(list, "convolution"), R"(["circular","circular","linear","circular"])");
  EXPECT_EQ(column(list, "halo"), R"([null,{"width":[2],"periodic":[true]},null,null])");
}

TEST(FileLocation, TellsTheDatasetFromColonsInNames) {
  const ScratchFolder folder;
  std::filesystem::create_directory(folder.file("run:"));
  const std::array<std::string, 3> cases[] = {{"a.h5", "a.h5", ""},
                                              {"a.h5:/g/x", "a.h5", "/g/x"},
                                              {"a.h5:x", "a.h5", "x"},
                                              {"12:30.h5", "12:30.h5", ""},
                                              {"12:30.nc:/t:0", "12:30.nc", "/t:0"},
                                              {"run:/a.h5:/x", "run:/a.h5", "/x"}};
  for (const auto& texts : cases) {
    const DataSpec location = file_location(folder.file(texts[0]));
    EXPECT_EQ(location.file, folder.file(texts[1]));
    EXPECT_EQ(location.dataset, texts[2]);
  }
}

}  // namespace
}  // namespace fftbench
