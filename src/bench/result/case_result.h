// What became of one case, the same on every rank. configs/schemas/result.schema.json describes its JSON.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bench/config/config.h"
#include "bench/measure/profile.h"
#include "bench/validate/validator.h"
#include "support/error.h"

namespace fftbench {

enum class Status { passed, failed, unvalidated, skipped, error, inconclusive };

using Timings = std::vector<std::pair<Direction, Timing>>;

// The worst of all the checks that were made: before the timing, after it, and during a burn-in.
struct ValidationResult {
  Validate method = Validate::none;
  double tolerance = 0;
  std::optional<Check> forward;
  std::optional<Check> roundtrip;
  int checks = 0;

  bool passed() const { return (!forward || forward->passed) && (!roundtrip || roundtrip->passed); }
};

struct StageTimes {
  double plan_s = 0;
  double generate_s = 0;
  double warmup_s = 0;
  double reference_s = 0;
  double check_s = 0;
  double baselines_s = 0;  // Their planning.
  double total_s = 0;
};

// For one pass through every direction.
struct RankResult {
  std::string host;
  std::string device;
  double compute_s = 0;
  double wait_s = 0;
};

struct MemoryResult {
  Index planned_bytes = 0;
  Index peak_bytes = 0;
  Index staging_bytes = 0;
  Index local_field_bytes = 0;
};

struct LimitResult {
  Timing copy;  // Of each rank's input, all ranks at once.
  bool fits_in_cache = false;
};

struct BaselineResult {
  Baseline asked;
  Status status = Status::skipped;
  std::string reason;
  std::string library;   // Its version and build, as loaded.
  std::string settings;  // In words, such as "FFTW_MEASURE, transposed, 1 thread".
  Grid grid{1, 1};
  bool on_gpu = false;
  int idle_ranks = 0;
  double plan_s = 0;
  ValidationResult validation;
  Timings timing;
};

struct BurnInResult {
  double duration_s = 0;
  Index rounds = 0;  // Each runs and checks every direction.
  std::vector<Window> windows;
};

struct Reproducer {
  Config config;
  std::string command;
  std::vector<std::pair<std::string, std::string>> versions;
};

struct CaseResult {
  Config requested;
  Config config;  // Each auto resolved, as far as the case got.
  int ranks = 1;
  int nodes = 1;
  bool shared_device = false;
  bool shared_core = false;
  bool staged = false;

  Status status = Status::error;
  std::string reason;  // Unless passed.
  std::string next;    // What to do about an inconclusive case.
  std::string group;   // Of a case of verify, whose times mean nothing.
  // What the case alone would make of the exit code. A skipped case has that of its refusal.
  ExitCode code = ExitCode::passed;
  std::vector<std::string> warnings;

  ValidationResult validation;
  Timings timing;
  double flops = 0;  // Of one direction, by `flop_convention`; 0 where the workload has no transform.
  std::string flop_convention;
  std::vector<PhaseResult> phases;
  StageTimes stages;
  std::vector<RankResult> per_rank;
  std::vector<int> slow_ranks;  // The slowest first.
  std::optional<double> rank_spread;
  std::optional<double>
      disturbance;  // The share of the sampling in which a rank waited for its core, at most.
  MemoryResult memory;
  std::optional<ExchangeResult> exchange;
  std::optional<LimitResult> limit;
  std::vector<BaselineResult> baselines;
  std::optional<BurnInResult> burn_in;
  std::optional<Reproducer> reproducer;  // For a failure.

  bool was_busy() const;  // Then its times are void.
};

std::string name_of(Status value);
std::string name_of(Direction value);

// Null if that direction wasn't timed.
const Timing* find_timing(const Timings& timings, Direction direction);

// The sum of the directions' medians.
double total_median_s(const Timings& timings);

// The fastest one that passed, or that ran where nothing is validated. Null if there is none.
const BaselineResult* best_baseline(const CaseResult& result);

// The code that counts where both apply: in the order 2, 1, 3, 4, 0.
ExitCode graver(ExitCode a, ExitCode b);

// One element of a result file's "cases". A figure that isn't finite becomes null.
Json result_json(const CaseResult& result);

}  // namespace fftbench
