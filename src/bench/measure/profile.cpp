#include "bench/measure/profile.h"

#include <algorithm>
#include <set>

#include "bench/measure/called_plan.h"
#include "bench/measure/contender.h"
#include "mpi/communicator.h"
#include "plan/traffic.h"
#include "support/clock.h"

namespace fftbench {
namespace {

// One direction's times in every round.
struct Record {
  ProgramId id;
  Direction direction;
  const Program& program;
  const std::vector<std::string>& names;
  std::vector<std::vector<double>> phase_s{names.size()};
};

Index largest(Index bytes, const Communicator& world) {
  return static_cast<Index>(world.max(static_cast<double>(bytes)));
}

// Computing that hides a transfer is part of the transfer's time, or its bandwidth would be overstated.
bool hides_transfer(const Program& program, const std::string& phase) {
  int under_way = 0;
  for (const Step& step : program) {
    if (std::holds_alternative<Exchange>(step.work)) under_way++;
    if (step.name == phase && under_way > 0) return true;
    if (std::holds_alternative<Await>(step.work)) under_way--;
  }
  return false;
}

Index bytes_with_own_share(const Traffic& moved) {
  std::set<int> peers;
  for (const auto& entry : moved.message_bytes) peers.insert(entry.first);
  for (const auto& entry : moved.neighbour_bytes) peers.insert(entry.first);
  return peers.empty() ? 0 : moved.exchanged_bytes() + moved.exchanged_bytes() / std::ssize(peers);
}

std::optional<ExchangeResult> exchange_of(const Problem& problem, const Record& record,
                                          const Communicator& world) {
  ExchangeResult exchange;
  exchange.bytes = largest(traffic(record.program, world.rank()).exchanged_bytes(), world);
  if (exchange.bytes == 0) return std::nullopt;
  Index with_own = 0;
  for (std::size_t phase = 0; phase < record.names.size(); phase++) {
    const Traffic moved = traffic(record.program, world.rank(), record.names[phase]);
    with_own += bytes_with_own_share(moved);
    if (world.any(moved.exchanged_bytes() > 0 || hides_transfer(record.program, record.names[phase]))) {
      exchange.seconds += median(record.phase_s[phase]);
    }
  }
  exchange.bytes_with_own = problem.workload == Workload::halo ? exchange.bytes : largest(with_own, world);
  return exchange;
}

}  // namespace

Profile profile_plan(const Problem& problem, CalledPlan& called, Contender& ours, int rounds,
                     const Communicator& world) {
  const Plan& plan = called.plan();
  const Direction first = problem.has_spectrum() ? Direction::forward : Direction::apply;
  std::vector<Record> records{{ProgramId::forward, first, plan.forward, plan.forward_phases}};
  if (problem.has_spectrum()) {
    records.push_back({ProgramId::inverse, Direction::inverse, plan.inverse, plan.inverse_phases});
  }

  std::vector<double> compute_s;
  std::vector<double> wait_s;
  const auto add_round = [&] {
    ours.restore();
    compute_s.push_back(0);
    wait_s.push_back(0);
    for (Record& record : records) {
      world.barrier();
      PhaseTimes times = called.run_by_phase(record.id);
      compute_s.back() += times.compute_s;
      wait_s.back() += times.wait_s;
      world.max(times.phase_s);
      for (std::size_t i = 0; i < record.names.size(); i++) record.phase_s[i].push_back(times.phase_s[i]);
    }
  };
  const auto bytes = static_cast<double>(traffic(plan.forward, plan.rank).memory_bytes);
  const auto speeds = [&] {
    const std::vector<double> all = world.all_gather(std::array{std::ranges::min(compute_s), bytes});
    std::vector<RankSpeed> ranks;
    for (std::size_t i = 0; i < all.size(); i += 2) ranks.push_back({all[i], all[i + 1]});
    return ranks;
  };
  for (int round = 0; round < rounds; round++) add_round();
  // A rank that seems slow gets a while to show one good round.
  constexpr double patience_s = 1;
  const Stopwatch watch;
  while (!slow_ranks(speeds()).empty() && compute_s.size() < 2000 && world.max(watch.seconds()) < patience_s)
    add_round();

  Profile profile{.speeds = speeds()};
  for (const Record& record : records) {
    for (std::size_t i = 0; i < record.names.size(); i++) {
      const Traffic moved = traffic(record.program, plan.rank, record.names[i]);
      profile.phases.push_back({record.names[i], record.direction, median(record.phase_s[i]),
                                largest(moved.memory_bytes, world), largest(moved.exchanged_bytes(), world)});
    }
  }
  profile.compute_s = world.all_gather(std::array{median(compute_s)});
  profile.wait_s = world.all_gather(std::array{median(wait_s)});
  profile.exchange = exchange_of(problem, records.front(), world);
  return profile;
}

}  // namespace fftbench
