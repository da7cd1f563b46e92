#include "bench/validate/faults.h"

#include <fmt/core.h>

#include <chrono>
#include <limits>
#include <optional>
#include <thread>

#include "bench/validate/magnitude.h"
#include "mpi/communicator.h"
#include "support/error.h"

namespace fftbench {
namespace {

using validation::as_complex;
using validation::Block;
using validation::RealOf;
using validation::squared;

[[noreturn]] void stall(const Communicator& world) {
  // A lone rank has no other to miss it, so it waits for itself.
  std::optional<Waiting> waiting;
  if (world.size() == 1) waiting.emplace("the injected stall");
  for (;;) std::this_thread::sleep_for(std::chrono::seconds(1));
}

// Stores values, and notes whether any moved by at least `enough`.
template <class Value>
struct Changer {
  using Wide = validation::Wider<RealOf<Value>>;

  Wide enough = 0;
  bool changed = false;

  void store(Value& place, Value value) {
    changed = changed || squared(as_complex<Wide>(value) - as_complex<Wide>(place)) >= enough * enough;
    place = value;
  }
};

// Exchanges the halves of the block's longest dimension, or mirrors it.
template <class Value>
void exchange_halves(const Block<Value>& block, bool mirror, Changer<Value>& changer) {
  const Coord extents = block.box.extents();
  const auto dim = static_cast<int>(std::max_element(extents.begin(), extents.end()) - extents.begin());
  const Index lo = block.box.lo[dim];
  const Index half = extents[dim] / 2;
  for_each_index(with_range(block.box, dim, lo, lo + half), [&](const Coord& at) {
    Value* first = block.at(at);
    Value* second = first + (mirror ? extents[dim] - 1 - 2 * (at[dim] - lo) : half) * block.strides[dim];
    const Value kept = *first;
    changer.store(*first, *second);
    *second = kept;
  });
}

template <class Value, class Change>
void change_each(const Block<Value>& block, Changer<Value>& changer, const Change& change) {
  for_each_index(block.box, [&](const Coord& at) { changer.store(*block.at(at), change(*block.at(at))); });
}

template <class Value>
void corrupt(Fault fault, const Block<Value>& block, long double rms) {
  using Real = RealOf<Value>;
  const Real step = rms > 0 ? std::max(static_cast<Real>(rms), std::numeric_limits<Real>::min()) : Real{1};
  Changer<Value> changer{.enough = step};
  if (fault == Fault::swap_blocks) exchange_halves(block, false, changer);
  if (fault == Fault::scale) change_each(block, changer, [](Value value) { return value + value; });
  if (fault == Fault::conjugate) {
    if constexpr (validation::is_complex<Value>) {
      change_each(block, changer, [](Value value) { return std::conj(value); });
    } else {
      exchange_halves(block, true, changer);  // What conjugating its spectrum does to a real field.
    }
  }
  // A block of one value, of zeros or of equal halves survives those faults, and gets one wrong bin instead.
  if (changer.changed) return;
  Coord middle{};
  for (int d = 0; d < dims; d++) middle[d] = block.box.lo[d] + block.box.extent(d) / 2;
  *block.at(middle) += fault == Fault::nan ? std::numeric_limits<Real>::quiet_NaN() : step;
}

}  // namespace

void plant_fault(Fault fault, const HostBlock& output, const Communicator& world) {
  if (only_slows(fault)) return;
  validation::Tally tally;
  validation::add_values(tally, output);
  const long double rms = validation::total(tally, world).rms;
  const auto victim = static_cast<int>(world.max(output.box.empty() ? -1.0 : world.rank()));
  if (world.rank() != victim) return;

  if (fault == Fault::stall) stall(world);
  if (fault == Fault::fail) {
    throw MachineError(fmt::format("rank {} failed because inject is \"fail\"; remove that key", victim));
  }
  validation::visit_typed(output, [&](const auto& block) { corrupt(fault, block, rms); });
}

}  // namespace fftbench
