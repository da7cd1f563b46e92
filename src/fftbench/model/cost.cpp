#include "model/cost.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

namespace fftbench {
namespace {

using Cost = std::pair<double, Bound>;

// FFTW's count: 5 n log2 n a line, and half of that for a real one.
double flops_of(const Transform& step) {
  Coord extents = step.source.front().box.extents();
  for (const Pass& pass : step.passes) extents[pass.dim] = pass.length;
  double flops = 0;
  bool is_real = !(step.action == Action::inverse ? step.target : step.source).front().element.complex;
  for (const Pass& pass : step.passes) {
    extents[pass.dim] = pass.fft_length();
    flops += (is_real ? 2.5 : 5) * static_cast<double>(product(extents)) * std::log2(pass.fft_length());
    extents[pass.dim] = pass.kept();
    is_real = is_real && !pass.real;
  }
  const bool both_ways = step.action == Action::convolve || step.action == Action::poisson;
  return both_ways ? 2 * flops : flops;
}

// Follows one rank's steps with a clock. Exchanges queue on the links while the rank goes on.
class Simulation {
 public:
  Simulation(const Plan& plan, const Strategy& strategy, const Topology& topology,
             const MachineModel& machine)
      : plan_(plan),
        topology_(topology),
        machine_(machine),
        on_gpu_(machine.device == DeviceKind::gpu),
        host_waits_(on_gpu_ && strategy.carrier() == Carrier::mpi) {
    const std::vector<int>& nodes = topology.node_of_rank;
    node_ranks_ = static_cast<double>(std::count(nodes.begin(), nodes.end(), nodes[plan.rank]));
    units_ = std::min(on_gpu_ ? 1.0 : strategy.threads, machine.units_per_node / node_ranks_);
  }

  const Prediction& prediction() const { return prediction_; }

  void operator()(const Transform& step) {
    Moved moved;
    for (const View& view : step.source) touch(view, moved);
    for (const View& view : step.target) touch(view, moved);
    if (step.engine == Engine::vendor) moved.memory_bytes *= std::ssize(step.passes);  // A trip per pass.
    if (step.factor) moved.memory_bytes += std::min(step.factor->bytes(), step.factor->span_bytes());
    compute(moved, flops_of(step) * (step.precision == Scalar::float64 ? 2 : 1));
  }

  void operator()(const Copy& step) {
    if (is_staging(step.source) || is_staging(step.target)) {
      spend({seconds(step.source.bytes(), machine_.host_link_bytes_per_s * units_), Bound::host_link});
      spend({machine_.step_latency_s, Bound::latency});
      return;
    }
    Moved moved;
    touch(step.source, moved);
    touch(step.target, moved);
    compute(moved, 0);
  }

  void operator()(const Clear& step) { compute({step.target.bytes()}, 0); }

  // A float32 value takes about as long as ten of an FFT's operations.
  void operator()(const Coding& step) {
    constexpr double flops_per_byte = 2.5;
    compute({step.values.bytes() + step.coded.bytes()},
            flops_per_byte * static_cast<double>(step.values.bytes()));
  }

  void operator()(const Exchange& step) {
    Load out = load_of(step.sends);
    const Load in = load_of(step.receives);
    if (step.busiest_messages > 0)
      out = {0, step.busiest_bytes, static_cast<double>(step.busiest_messages) * machine_.network.latency_s};
    if (host_waits_ && out.near_bytes + out.far_bytes + in.near_bytes + in.far_bytes > 0)
      spend({2 * machine_.step_latency_s, Bound::latency});
    for (const Copy& copy : step.copies) {
      out.near_bytes += copy.source.bytes();
      out.latency_s += machine_.node_link.latency_s;
    }
    Cost near{seconds(std::max(out.near_bytes, in.near_bytes), node_link_rate()), Bound::node_link};
    const Cost far{seconds(std::max(out.far_bytes, in.far_bytes), machine_.network.bytes_per_s / node_ranks_),
                   Bound::network};
    double latency_s = std::max(out.latency_s, in.latency_s);
    if (!on_gpu_) {  // The core itself starts each message, and copies those within its node.
      spend(std::exchange(near, {0, Bound::node_link}));
      spend({std::exchange(latency_s, 0), Bound::latency});
    }
    const Cost bytes = std::max(near, far);
    links_free_s_ = std::max(links_free_s_, prediction_.time_s()) + bytes.first + latency_s;
    arrivals_[step.id] = {links_free_s_, bytes.second,
                          latency_s > 0 ? latency_s / (bytes.first + latency_s) : 0};
  }

  void operator()(const Await& step) {
    const Arrival& arrival = arrivals_.at(step.id);
    const double wait_s = std::max(arrival.at_s - prediction_.time_s(), 0.0);
    spend({wait_s * arrival.latency_share, Bound::latency});
    spend({wait_s * (1 - arrival.latency_share), arrival.link});
  }

  void operator()(const Fence& /*step*/) {
    spend({machine_.node_link.latency_s * std::ceil(std::log2(node_ranks_)), Bound::latency});
  }

 private:
  struct Moved {
    Index memory_bytes = 0;  // Neighbours' accesses load this rank's memory as its own load theirs.
    Index neighbour_bytes = 0;
  };

  struct Load {
    Index near_bytes = 0;
    Index far_bytes = 0;
    double latency_s = 0;
  };

  // When an exchange is done, and what a wait for it is blamed on.
  struct Arrival {
    double at_s = 0;
    Bound link = Bound::network;
    double latency_share = 0;
  };

  static double seconds(Index bytes, double bytes_per_s) {
    return bytes == 0 ? 0 : static_cast<double>(bytes) / bytes_per_s;
  }

  bool is_staging(const View& view) const { return plan_.buffers[view.buffer].space == Space::pinned; }
  double node_link_rate() const { return machine_.node_link.bytes_per_s * units_; }
  void spend(const Cost& cost) { prediction_.part_s[static_cast<int>(cost.second)] += cost.first; }

  void touch(const View& view, Moved& moved) const {
    moved.memory_bytes += view.bytes();
    if (view.owner != plan_.rank) moved.neighbour_bytes += view.bytes();
  }

  Load load_of(const std::vector<Message>& messages) const {
    Load load;
    for (const Message& message : messages) {
      const bool near = topology_.same_node(plan_.rank, message.peer);
      (near ? load.near_bytes : load.far_bytes) += message.view.bytes();
      load.latency_s += (near ? machine_.node_link : machine_.network).latency_s;
    }
    return load;
  }

  // A GPU computes while it waits for memory; a core does mostly one or the other.
  void compute(const Moved& moved, double flops) {
    const Cost memory{seconds(moved.memory_bytes, machine_.memory_bytes_per_s * units_), Bound::memory};
    const Cost link{seconds(moved.neighbour_bytes,
                            machine_.peer_bytes_per_s.value_or(machine_.node_link.bytes_per_s) * units_),
                    Bound::node_link};
    const Cost arithmetic{flops / (machine_.flops_per_s * units_), Bound::arithmetic};
    spend({machine_.step_latency_s, Bound::latency});
    if (on_gpu_) {
      spend(std::max({memory, link, arithmetic}));
    } else {
      spend(std::max(memory, link));
      spend(arithmetic);
    }
  }

  const Plan& plan_;
  const Topology& topology_;
  const MachineModel& machine_;
  bool on_gpu_;
  bool host_waits_;  // For the GPU, before it starts a message.
  double node_ranks_ = 1;
  double units_ = 1;  // This rank's share of the node's GPUs or cores.
  double links_free_s_ = 0;
  std::map<int, Arrival> arrivals_;
  Prediction prediction_;
};

}  // namespace

std::string name_of(Bound bound) {
  return std::array{
      "memory", "arithmetic", "node_link", "network", "host_link", "latency"}[static_cast<int>(bound)];
}

double Prediction::time_s() const { return std::accumulate(part_s.begin(), part_s.end(), 0.0); }

Bound Prediction::bound() const {
  return static_cast<Bound>(std::max_element(part_s.begin(), part_s.end()) - part_s.begin());
}

Prediction predict(const Plan& plan, const Program& program, const Strategy& strategy,
                   const Topology& topology, const MachineModel& machine) {
  Simulation simulation(plan, strategy, topology, machine);
  for (const Step& step : program) std::visit(simulation, step.work);
  return simulation.prediction();
}

std::vector<Demand> memory_demands(const Footprint& footprint, int ranks_per_node,
                                   const MachineModel& machine) {
  if (machine.device == DeviceKind::cpu) {
    return {{"node", footprint.planned_bytes() * ranks_per_node, machine.node_memory_bytes}};
  }
  const Index ranks_per_gpu = ceil_div(ranks_per_node, machine.units_per_node);
  std::vector<Demand> demands{{"gpu", footprint.planned_bytes() * ranks_per_gpu, machine.gpu_memory_bytes}};
  if (footprint.staging_bytes > 0) {
    demands.push_back({"node", footprint.staging_bytes * ranks_per_node, machine.node_memory_bytes});
  }
  return demands;
}

}  // namespace fftbench
