#include "engine/job.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "cpu/cpu_device.h"
#include "cpu/fftw/fftw_batch.h"
#include "cpu/thread_pool.h"
#include "engine/cpu_share.h"
#include "engine/job_gather.h"
#include "engine/memory_check.h"
#include "engine/resolve.h"
#include "model/found_machine.h"
#include "mpi/shared_memory.h"
#include "mpi/transports.h"
#include "mpi/waiting.h"
#include "support/error.h"
#include "system/node_resources.h"

namespace fftbench {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GpuInfo, unusable_reason, is_broken, ordinal, visible_count, name, uuid,
                                   total_bytes, cache_bytes, architecture, peak_memory_bytes_per_s,
                                   has_nvlink)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankInfo, host, cpus, cpu_share, cpu_model)

namespace {

// The lowest rank's reason, if any has one.
std::string first_reason(const Communicator& world, std::string reason) {
  const int first = world.first_rank(!reason.empty());
  if (first < world.size()) world.broadcast(reason, first);
  return reason;
}

bool has_broken_gpu(const RankInfo& rank) { return rank.gpu.is_broken; }

bool gives_mpi_device_pointers(const Strategy& strategy, const Topology& topology) {
  return strategy.device == DeviceKind::gpu && !strategy.staged && strategy.carrier() == Carrier::mpi &&
         sends_messages(strategy, topology);
}

}  // namespace

Job::Job(MPI_Comm ranks, JobRights rights)
    : rights_(std::move(rights)),
      world_(ranks),
      node_(world_, Communicator::WithinNode{}),
      threads_(std::make_shared<ThreadPool>()) {
  world_.together(cpu_instruction_set);

  const std::vector<double> neighbours = node_.all_gather(std::array{static_cast<double>(world_.rank())});
  node_ranks_.assign(neighbours.begin(), neighbours.end());

  const std::vector<int> mask = affinity_mask();
  ranks_ = gather_values(world_,
                         RankInfo{host_name(), cpu_list_text(mask), own_cpu_share(node_, mask), cpu_model()});
  int nodes = 0;
  for (const double leader : world_.all_gather(std::span(neighbours).first(1))) {
    std::vector<int>& node_of = topology_.node_of_rank;
    const auto first = static_cast<std::size_t>(leader);
    node_of.push_back(first == node_of.size() ? nodes++ : node_of[first]);
  }
  int thread_level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&thread_level);
  threads_call_at_once_ = world_.any(thread_level == MPI_THREAD_MULTIPLE);
  set_yielding(shared_core());
}

Job::~Job() {
  const OnGpu on_gpu = on_device(nccl_ || gpu_arena_ ? DeviceKind::gpu : DeviceKind::cpu);
  nccl_.reset();
  gpu_arena_.reset();
}

Job::Turn::Turn(Job& job, const Communicator& ranks) : job_(job) {
  std::array<std::uint64_t, 1> turn{ranks.is_root() || !job.threads_call_at_once_ ? job.turns_drawn_++ : 0};
  std::array<std::uint64_t, 1> spare{};
  if (job.threads_call_at_once_)
    ranks.spread_bits(turn, spare, "the ranks to put their plans' calls in order");
  for (std::uint64_t ended = job.turns_ended_; ended != turn[0]; ended = job.turns_ended_)
    job.turns_ended_.wait(ended);
}

Job::Turn::~Turn() {
  job_.turns_ended_++;
  job_.turns_ended_.notify_all();
}

int Job::node_count() const { return topology_.node_count(); }

int Job::auto_threads() const {
  return std::max(static_cast<int>(std::ranges::min(ranks_, std::less(), &RankInfo::cpu_share).cpu_share), 1);
}

bool Job::shared_core(int threads) const {
  return std::ranges::any_of(ranks_, [&](const RankInfo& rank) { return rank.cpu_share < threads; });
}

void Job::probe_gpus() {
  if (std::exchange(gpus_probed_, true)) return;
  const GpuInfo gpu = select_gpu(rights_.owns_gpus ? std::optional(node_.rank()) : std::nullopt);
  std::vector<GpuInfo> gpus = gather_values(world_, gpu);
  for (int rank = 0; rank < world_.size(); rank++) ranks_[rank].gpu = std::move(gpus[rank]);
  if (!unusable_reason(DeviceKind::gpu).empty()) return;
  const OnGpu on_gpu = on_device(DeviceKind::gpu);
  if (shared_device(DeviceKind::gpu) && rights_.on_shared_gpu) rights_.on_shared_gpu();
  ask_cuda_aware();
}

OnGpu Job::on_device(DeviceKind device) const {
  const GpuInfo& gpu = ranks_[world_.rank()].gpu;
  return OnGpu(device == DeviceKind::gpu && gpu.visible_count > 0 ? std::optional(gpu.ordinal)
                                                                  : std::nullopt);
}

bool Job::has_left_its_gpus() {
  if (!gpus_probed_ || !unusable_reason(DeviceKind::gpu).empty()) return false;
  bool has_left = false;
  world_.together([&] { has_left = current_gpu() != ranks_[world_.rank()].gpu.ordinal; });
  return world_.any(has_left);
}

bool Job::ask_cuda_aware() { return cuda_aware_ = !world_.any(!mpi_is_cuda_aware()); }

// The slowest node and GPU stand for all.
MachineModel Job::machine(DeviceKind device) {
  if (machines_.contains(device)) return machines_.at(device);
  const auto least = [&](double value) { return -world_.max(-value); };
  const double rate = least(peak_network_bytes_per_s().value_or(0));
  const std::optional<double> network = rate > 0 ? std::optional(rate) : std::nullopt;
  const auto node_ranks = static_cast<int>(std::ranges::count(topology_.node_of_rank, 0));
  if (device == DeviceKind::cpu)
    return machines_[device] = found_machine({}, node_ranks * auto_threads(), network);

  std::set<std::string> first_node_gpus;
  for (int rank = 0; rank < world_.size(); rank++) {
    if (topology_.node_of_rank[rank] == 0) first_node_gpus.insert(ranks_[rank].gpu.uuid);
  }
  const auto units = static_cast<int>(first_node_gpus.size());
  const GpuInfo& own = ranks_[world_.rank()].gpu;
  // Ranks that share their one GPU need no link.
  const FoundGpus gpus{static_cast<int>(least(own.architecture)), least(own.peak_memory_bytes_per_s),
                       !world_.any(!own.has_nvlink) || units == 1};
  return machines_[device] = found_machine(gpus, units, network);
}

bool Job::shared_device(DeviceKind device) {
  if (device == DeviceKind::cpu || !unusable_reason(device).empty()) return false;
  std::set<std::string> uuids;
  for (const RankInfo& rank : ranks_) uuids.insert(rank.gpu.uuid);
  return uuids.size() < ranks_.size();
}

std::string Job::unusable_reason(DeviceKind device) {
  if (device == DeviceKind::cpu) return "";
  probe_gpus();
  const auto lacks_gpu = [](const RankInfo& rank) { return !rank.gpu.unusable_reason.empty(); };
  auto first = std::ranges::find_if(ranks_, has_broken_gpu);
  if (first == ranks_.end()) first = std::ranges::find_if(ranks_, lacks_gpu);
  if (first == ranks_.end()) return "";
  if (std::ranges::all_of(ranks_, first->gpu.is_broken ? has_broken_gpu : +lacks_gpu))
    return first->gpu.unusable_reason;
  return fmt::format("rank {} on {} has no {}GPU: {}", first - ranks_.begin(), first->host,
                     first->gpu.is_broken ? "working " : "", first->gpu.unusable_reason);
}

std::string Job::probe(Backend backend, DeviceKind device) {
  if (device == DeviceKind::gpu) {
    if (std::string reason = unusable_reason(device); !reason.empty()) return reason;
    if (backend == Backend::nccl && shared_device(device) && world_.any(!environment_text("NCCL_HOSTID")))
      return "NCCL needs a GPU for each rank, and some share one; call cudaSetDevice first";
    if (backend == Backend::nccl) return nccl_unusable_reason(world_);
    const OnGpu on_gpu = on_device(device);
    return backend == Backend::peer ? first_reason(world_, gpu_peer_unusable_reason(gpu_context(node_))) : "";
  }
  if (backend == Backend::nccl) return R"(NCCL needs a GPU; on the CPU use "peer", "mpi" or "mpi-p2p")";
  if (backend != Backend::peer) return "";
  std::string reason;
  try {
    allocate_shared(node_, node_ranks_, 1);
  } catch (const MachineError& error) {
    reason = error.what();
  }
  return first_reason(world_, reason);
}

std::string Job::unusable_reason(Backend backend, DeviceKind device) {
  const std::pair key(backend, device);
  if (!backend_reasons_.contains(key)) backend_reasons_.emplace(key, probe(backend, device));
  return backend_reasons_.at(key);
}

std::string Job::device_name(DeviceKind device, int rank) const {
  const GpuInfo& gpu = ranks_[rank].gpu;
  return device == DeviceKind::cpu ? "cpu" : fmt::format("gpu {} ({})", gpu.ordinal, gpu.name);
}

std::unique_ptr<Device> Job::make_device(const Strategy& strategy, Communicators ranks) {
  const std::string reason = unusable_reason(strategy.device);
  if (!reason.empty()) throw MachineError("device \"gpu\" can't be used: " + reason);
  const bool on_cpu = strategy.device == DeviceKind::cpu;
  set_yielding(shared_core(on_cpu ? strategy.threads : 1));
  const auto shared = [this, &node = ranks.node](Index bytes, const Spread& spread) {
    return allocate_shared(node, node_ranks_, bytes, spread);
  };
  const OnGpu on_gpu = on_device(strategy.device);
  if (rights_.owns_gpus && !gpu_arena_ && gives_mpi_device_pointers(strategy, topology_))
    gpu_arena_ = make_gpu_arena(shared_device(strategy.device));
  std::unique_ptr<Device> device;
  ranks.world.together([&] {
    device = on_cpu ? make_cpu_device(strategy, shared, report_progress, threads_)
                    : make_gpu_device(gpu_context(ranks.node), strategy.planning);
  });
  return device;
}

std::unique_ptr<Transport> Job::make_transport(const Strategy& strategy, Communicators ranks) {
  const auto& [world, node] = ranks;
  const std::string reason = unusable_reason(strategy.backend, strategy.device);
  if (!reason.empty()) throw MachineError("the backend can't be used: " + reason);
  if (strategy.backend == Backend::mpi)
    return make_all_to_all_transport(world, strategy.grid, gives_mpi_device_pointers(strategy, topology_));
  const bool by_nccl = strategy.backend == Backend::nccl ||
                       (strategy.carrier() == Carrier::nccl && sends_messages(strategy, topology_));
  const OnGpu on_gpu = on_device(strategy.device);
  if (by_nccl && !nccl_) nccl_ = start_nccl(world);
  std::unique_ptr<Transport> messages =
      by_nccl ? make_nccl_transport(world, nccl_) : make_pairwise_transport(world, node);
  if (strategy.backend != Backend::peer || strategy.device == DeviceKind::cpu) return messages;
  return make_gpu_peer_transport(gpu_context(node), std::move(messages));
}

Resources job_resources(Job& job, bool with_gpus) {
  Resources resources;
  resources.topology = job.topology();
  resources.gpu_unusable_reason = with_gpus ? job.unusable_reason(DeviceKind::gpu) : "none was asked for";
  resources.backend_unusable_reason = [&job](Backend backend, DeviceKind device) {
    return job.unusable_reason(backend, device);
  };
  resources.machine = [&job](DeviceKind device) { return job.machine(device); };
  resources.fits = [&job](const Footprint& memory, DeviceKind device) {
    return !job.memory_shortage(memory_need(memory, device));
  };
  resources.nccl_lag = [&job] { return job.nccl_lag(); };
  resources.gpu_is_broken = with_gpus && std::ranges::any_of(job.ranks(), has_broken_gpu);
  resources.cuda_aware_mpi = job.cuda_aware();
  resources.shared_gpu = resources.gpu_unusable_reason.empty() && job.shared_device(DeviceKind::gpu);
  resources.has_fftw = has_fftw();
  resources.threads = job.auto_threads();
  return resources;
}

}  // namespace fftbench
