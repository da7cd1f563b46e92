#include "cli/tune/candidates.h"

#include <algorithm>
#include <set>

#include "plan/defaults.h"
#include "plan/placement.h"
#include "plan/plan.h"
#include "support/error.h"
#include "support/text.h"

namespace fftbench {
namespace {

// Each list holds a fixed key's value alone, and else starts with auto.
std::vector<Grid> grids_for(const Request& request, const Problem& problem, const Strategy& usual) {
  if (request.pdims[0] || request.pdims[1]) return {usual.grid};
  std::vector<Grid> grids = ranked_grids(problem, usual.backend != Backend::peer, rank_count(usual.grid));
  std::stable_partition(grids.begin(), grids.end(), [&](const Grid& grid) { return grid == usual.grid; });
  return grids;
}

// Only across nodes do the ways between them count, and then each is a backend of its own.
std::vector<Request> with_each_backend(const Request& request, const Strategy& usual,
                                       const Topology& topology) {
  std::vector<Backend> backends{usual.backend};
  for (const Backend backend : {Backend::peer, Backend::nccl, Backend::mpi_p2p, Backend::mpi}) {
    if (backend != usual.backend && !request.backend && topology.rank_count() > 1)
      backends.push_back(backend);
  }
  std::vector<Request> variants;
  for (const Backend backend : backends) {
    Request variant = request;
    variant.backend = backend;
    if (backend != Backend::peer || topology.node_count() == 1) {
      variants.push_back(variant);
      continue;
    }
    const Carrier other = usual.between_nodes == Carrier::mpi ? Carrier::nccl : Carrier::mpi;
    for (const bool combine : {usual.combine, !usual.combine}) {
      for (const Carrier carrier : {usual.between_nodes, other}) {
        variant.between_nodes = request.between_nodes.value_or(carrier);
        variant.combine = request.combine.value_or(combine);
        variants.push_back(variant);
      }
    }
  }
  return variants;
}

std::vector<std::vector<Engine>> engines_for(const Request& request, const Problem& problem) {
  if (!request.engine.empty() || !problem.has_transform()) return {request.engine};
  return {{}, {Engine::vendor}, {Engine::native}};
}

// Chunks only cut up what travels in the background, and a piece that is too small can't pay for its own.
std::vector<std::optional<int>> chunks_for(const Request& request, const Problem& problem,
                                           const Strategy& usual, const Topology& topology) {
  constexpr Index least_chunk_bytes = 16 << 10;
  std::vector<std::optional<int>> counts{request.chunks};
  if (request.chunks || problem.workload == Workload::halo) return counts;
  Strategy chunked = usual;
  chunked.chunks = 2;
  chunked.combine = false;
  const Program steps = make_plan(problem, chunked, topology, 0).forward;
  const auto exchanges = [](const Step& step) { return std::holds_alternative<Exchange>(step.work); };
  if (std::none_of(steps.begin(), steps.end(), exchanges)) return counts;
  const Index field_bytes = input_box(problem, usual, 0).count() * problem.input_element().bytes();
  const Index longest = *std::max_element(problem.shape.begin(), problem.shape.end());
  for (const int count : {1, 4, 16, 64, 2, 8, 32, 128}) {
    if (count == 1 || (count <= longest && field_bytes / count >= least_chunk_bytes))
      counts.emplace_back(count);
  }
  return counts;
}

class CandidateList {
 public:
  CandidateList(const Problem& problem, const Resources& resources)
      : problem_(problem), resources_(resources) {}

  std::vector<Candidate> take() { return std::move(candidates_); }

  void add_all(Config config) {
    const Request request = config.request;
    const Strategy usual = resolve_strategy(request, problem_, resources_);
    for (const Grid& grid : grids_for(request, problem_, usual)) {
      for (const Request& variant : with_each_backend(request, usual, resources_.topology)) {
        config.request = variant;
        config.request.device = usual.device;
        if (!request.pdims[0] && !request.pdims[1]) config.request.pdims = {grid[0], grid[1]};
        for (const std::vector<Engine>& engine : engines_for(request, problem_)) {
          config.request.engine = engine;
          add_chunk_counts(config);
        }
      }
    }
  }

 private:
  void add_chunk_counts(Config config) {
    try {
      const Strategy usual = resolve_strategy(config.request, problem_, resources_);
      for (const std::optional<int>& chunks :
           chunks_for(config.request, problem_, usual, resources_.topology)) {
        config.request.chunks = chunks;
        add(config, resolve_strategy(config.request, problem_, resources_));
      }
    } catch (const Error&) {
      return;  // Nobody asked for this combination, so its refusal is no news.
    }
  }

  // An auto is a level of its own, since what it resolves to depends on the other keys.
  void add(const Config& config, const Strategy& strategy) {
    const Request resolved = resolved_request(config.request, problem_, strategy);
    if (!seen_.insert(tuned_values(resolved)).second) return;
    Candidate candidate{config};
    candidate.config.request.pdims = resolved.pdims;
    const std::array<std::string, 4> values = tuned_values(candidate.config.request);
    for (std::size_t factor = 0; factor < values.size(); factor++) {
      std::vector<std::string>& known = levels_[factor];
      const auto found = std::find(known.begin(), known.end(), values[factor]);
      candidate.levels[factor] = static_cast<int>(found - known.begin());
      if (found == known.end()) known.push_back(values[factor]);
    }
    if (config.request.engine.empty()) candidate.config.request.engine = resolved.engine;
    candidate.config.request.chunks = resolved.chunks;
    candidates_.push_back(std::move(candidate));
  }

  const Problem& problem_;
  const Resources& resources_;
  std::vector<Candidate> candidates_;
  std::set<std::array<std::string, 4>> seen_;
  std::array<std::vector<std::string>, 4> levels_;
};

}  // namespace

std::vector<Candidate> list_candidates(const std::vector<Config>& requests, const Problem& problem,
                                       const Resources& resources) {
  CandidateList list(problem, resources);
  std::optional<Error> first_refusal;
  for (const Config& config : requests) {
    try {
      list.add_all(config);
    } catch (const Error& error) {
      if (!first_refusal) first_refusal = error;
    }
  }
  std::vector<Candidate> candidates = list.take();
  if (!candidates.empty()) return candidates;
  if (first_refusal) throw Error(*first_refusal);
  make_plan(problem, resolve_strategy(requests.front().request, problem, resources), resources.topology, 0);
  throw MachineError(
      "no strategy can run this case on this job. `fftbench run` with the same config says why");
}

Request with_needless_keys_dropped(Request request, const Resources& resources) {
  const Problem problem = describe_request(request).problem;
  const auto resolved = [&](const Request& asked) {
    return tuned_values(resolved_request(asked, problem, resolve_strategy(asked, problem, resources)));
  };
  const std::array<std::string, 4> wanted = resolved(request);
  const auto try_auto = [&](auto Request::*key) {
    Request plainer = request;
    plainer.*key = {};
    if (resolved(plainer) == wanted) request = plainer;
  };
  try_auto(&Request::chunks);
  try_auto(&Request::engine);
  try_auto(&Request::combine);
  try_auto(&Request::between_nodes);
  try_auto(&Request::pdims);
  try_auto(&Request::backend);
  return request;
}

std::array<std::string, 4> tuned_values(const Request& request) {
  const auto count = [](const std::optional<int>& value) { return value ? std::to_string(*value) : "auto"; };
  std::vector<std::string> engines;
  for (const Engine engine : request.engine) engines.push_back(name_of(engine));
  std::string backend = request.backend ? name_of(*request.backend) : "auto";
  if (request.backend == Backend::peer && request.between_nodes)
    backend += "+" + name_of(*request.between_nodes);
  if (request.backend == Backend::peer && request.combine == true) backend += "+combine";
  return {count(request.pdims[0]) + "x" + count(request.pdims[1]), backend,
          engines.empty() ? "auto" : text::join(engines, ","), count(request.chunks)};
}

}  // namespace fftbench
