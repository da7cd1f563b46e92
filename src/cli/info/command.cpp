#include "cli/info/command.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "bench/config/config.h"
#include "bench/job/advice.h"
#include "bench/job/environment.h"
#include "bench/job/version.h"
#include "bench/result/result_file.h"
#include "cpu/cpu_device.h"
#include "engine/job.h"
#include "support/text.h"

namespace fftbench {
namespace {

struct Capability {
  DeviceKind device = DeviceKind::cpu;
  std::optional<Backend> backend;  // Unset for the device itself.
  std::string unusable_reason;
};

std::vector<Capability> capabilities(Job& job) {
  std::vector<Capability> all;
  for (const DeviceKind device : {DeviceKind::cpu, DeviceKind::gpu}) {
    all.push_back({device, std::nullopt, job.unusable_reason(device)});
    for (const Backend backend : {Backend::peer, Backend::nccl, Backend::mpi, Backend::mpi_p2p}) {
      all.push_back({device, backend, job.unusable_reason(backend, device)});
    }
  }
  return all;
}

bool is_staged(const Capability& entry, const Job& job) {
  return entry.device == DeviceKind::gpu && !job.cuda_aware() &&
         (entry.backend == Backend::mpi || entry.backend == Backend::mpi_p2p);
}

std::string rank_table(const Job& job) {
  std::vector<text::Row> rows{{"rank", "node", "host", "cores", "GPU"}};
  for (int rank = 0; rank < job.world().size(); rank++) {
    const RankInfo& info = job.ranks()[rank];
    const GpuInfo& gpu = info.gpu;
    rows.push_back({std::to_string(rank), std::to_string(job.topology().node_of_rank[rank]), info.host,
                    info.cpus,
                    gpu.unusable_reason.empty()
                        ? fmt::format("{} of {}: {}, {}, {}", gpu.ordinal, gpu.visible_count, gpu.name,
                                      text::bytes(static_cast<double>(gpu.total_bytes)), gpu.uuid)
                        : "none"});
  }
  return text::table(rows, "rrlll");
}

std::string capability_table(const std::vector<Capability>& all, const Job& job) {
  std::vector<text::Row> rows{{"device", "backend", "state"}};
  bool device_usable = true;
  for (const Capability& entry : all) {
    const bool usable = entry.unusable_reason.empty();
    std::string state = is_staged(entry, job) ? "usable, staged through the host" : "usable";
    if (!usable) state = "unusable: " + entry.unusable_reason;
    if (!entry.backend) device_usable = usable;
    if (entry.backend && device_usable)
      rows.push_back({name_of(entry.device), name_of(*entry.backend), state});
    if (!entry.backend && !usable) rows.push_back({name_of(entry.device), "all", state});
  }
  return text::table(rows, "lll");
}

std::string report(const std::vector<Capability>& all, const Job& job) {
  return fmt::format("{}\n{} on {}; up to {} per rank\nCPU: {} ({})\nMPI {} CUDA-aware\n\n{}\n{}",
                     version_text(), text::counted(job.world().size(), "rank"),
                     text::counted(job.node_count(), "node"), text::counted(job.auto_threads(), "thread"),
                     job.ranks().front().cpu_model, cpu_instruction_set(), job.cuda_aware() ? "is" : "isn't",
                     rank_table(job), capability_table(all, job));
}

Json rank_json(const Job& job, int rank) {
  const RankInfo& info = job.ranks()[rank];
  Json entry{{"rank", rank},
             {"node", job.topology().node_of_rank[rank]},
             {"host", info.host},
             {"cores", info.cpus},
             {"gpu", nullptr}};
  if (const GpuInfo& gpu = info.gpu; gpu.unusable_reason.empty()) {
    entry["gpu"] = {{"ordinal", gpu.ordinal},
                    {"visible", gpu.visible_count},
                    {"name", gpu.name},
                    {"uuid", gpu.uuid},
                    {"total_bytes", gpu.total_bytes}};
  }
  return entry;
}

std::string report_json(const std::vector<Capability>& all, const std::vector<std::string>& warnings,
                        bool shared_gpu, const Job& job) {
  Json document{{"environment", job_environment(job)}, {"ranks", job.world().size()},
                {"nodes", job.node_count()},           {"threads", job.auto_threads()},
                {"shared_core", job.shared_core()},    {"shared_device", shared_gpu}};
  for (int rank = 0; rank < job.world().size(); rank++) document["per_rank"].push_back(rank_json(job, rank));
  for (const Capability& entry : all) {
    Json state{{"usable", entry.unusable_reason.empty()}};
    if (!entry.unusable_reason.empty()) state["reason"] = entry.unusable_reason;
    Json& device = document["devices"][name_of(entry.device)];
    (entry.backend ? device["backends"][name_of(*entry.backend)] : device) = state;
  }
  document["warnings"] = warnings;
  return json_text(document, 2) + "\n";
}

}  // namespace

std::string info_json(Job& job) {
  job.ask_cuda_aware();
  const std::vector<Capability> all = capabilities(job);
  const std::vector<std::string> warnings = job_warnings(job, DeviceKind::gpu);
  return report_json(all, warnings, job.shared_device(DeviceKind::gpu), job);
}

ExitCode info_command(const Options& options, Job& job) {
  const std::string json = info_json(job);
  const std::vector<Capability> all = capabilities(job);
  const std::vector<std::string> warnings = job_warnings(job, DeviceKind::gpu);
  job.world().together([&] {
    if (!job.world().is_root()) return;
    if (options.output) check_writable(*options.output);
    if (options.output != "-") fmt::print("{}", report(all, job));
    std::fflush(stdout);
    for (const std::string& warning : warnings) fmt::print(stderr, "warning: {}\n", warning);
    if (options.output) write_atomically(*options.output, json);
  });
  return ExitCode::passed;
}

}  // namespace fftbench
