// One case's settings: the engine's request, and how to feed, check and time it. An empty optional means
// "auto", or unset where the key has no auto.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "bench/config/baseline.h"
#include "bench/measure/arrays.h"
#include "bench/validate/faults.h"
#include "config/request.h"

namespace fftbench {

enum class Validate { gather, distributed, none };
enum class Signal { random, plane_waves, file };

struct DataSpec {
  Signal signal = Signal::random;
  std::string file;
  std::string dataset;  // Empty: the file's one suitable dataset.
};

// The key `expect`. A case that misses one fails.
struct Expectations {
  std::optional<double> max_median_s;
  std::optional<double> min_speedup;
  std::optional<double> max_drift;
  std::optional<double> max_rank_spread;

  bool operator==(const Expectations&) const = default;
};

struct Config {
  Request request;

  std::string name;
  DataSpec kernel;
  DataSpec input;
  std::uint64_t seed = 12345;
  std::optional<std::string> save;
  std::optional<Validate> validate;
  std::optional<double> duration_s;
  Expectations expect;
  std::optional<int> warmup;
  std::optional<int> iterations;
  std::vector<Baseline> baselines;
  double timeout_s = 600;
  std::optional<Fault> inject;
  Arrays arrays = Arrays::shared;
  bool checks_adjoint = false;
  bool unpack = true;
  std::optional<double> fill = NAN;  // What a file's missing values are read as. Unset is "keep".
};

// Every key but sweep, in canonical spelling, null if unset: valid as a config file. Two ways to ask for the
// same case give the same JSON, so defaults that don't depend on an input file are spelled out.
Json config_json(const Config& config);

// The canonical spellings.
std::string name_of(Validate value);
std::string name_of(Fault value);

struct CaseList {
  std::vector<Config> cases;  // As requested, with the sweep expanded.
  bool swept = false;         // Then a case that can't run here is skipped, not an error.
};

// Reads the file, if any, and applies each KEY=VALUE. A key that is absent or null keeps its value in
// `defaults`. It is not collective. Throws InputError.
CaseList load_cases(const std::optional<std::string>& path, const std::vector<std::string>& overrides,
                    const Config& defaults = {});

// The same for a config that is already parsed, such as a result's "config".
CaseList cases_from_json(const Json& config);

}  // namespace fftbench
