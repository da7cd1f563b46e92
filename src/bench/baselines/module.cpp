#include "bench/baselines/module.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <mpi.h>

#include <filesystem>
#include <map>
#include <set>

#include "system/node_resources.h"

namespace fftbench {
namespace {

namespace fs = std::filesystem;

// A module's own libraries come before ours, so that its fftw_* or cufft* are not the ones that we link.
// AddressSanitizer forbids that.
#ifdef __SANITIZE_ADDRESS__
constexpr int load_flags = RTLD_NOW | RTLD_LOCAL;
#else
constexpr int load_flags = RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND;
#endif

std::set<std::string> loaded_libraries() {
  std::set<std::string> paths;
  const auto note = [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
    static_cast<std::set<std::string>*>(found)->insert(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(note, &paths);
  return paths;
}

// A library's handle looks a name up in what that library was linked with.
bool has_another_mpi(const std::string& path) {
  void* const library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return false;
  const void* const theirs = dlsym(library, "PMPI_Comm_dup");
  dlclose(library);
  return theirs != nullptr && theirs != dlsym(RTLD_DEFAULT, "PMPI_Comm_dup");
}

// The build puts it beside the binary, and an installation under lib. Empty if it is in neither.
std::string shipped_file(const std::string& name) {
  std::error_code absent;
  const fs::path home = fs::read_symlink("/proc/self/exe", absent).parent_path();
  for (const char* folder : {"baselines", "../lib/fftbench"}) {
    if (fs::exists(home / folder / name, absent)) return home / folder / name;
  }
  return {};
}

Module foreign_module(const std::string& library) {
  return {
      .refusal = library + " is built for another MPI than fftbench; load one for this MPI, and build again",
      .is_foreign = true};
}

bool is_open_mpi() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  return std::string_view(version.data()).starts_with("Open MPI");
}

Module open_module(const Baseline& baseline) {
  const std::string path =
      baseline.is_users ? fs::absolute(baseline.name).string() : shipped_file(baseline.name + ".so");
  if (path.empty()) {
    const std::string library(traits_of(baseline).library);
    if (!shipped_file(baseline.name + ".foreign").empty())
      return foreign_module("the " + library + " that was found");
    return {.refusal = fmt::format("this build has no {}; docs/baselines.md says how to add it", library)};
  }
  // NVSHMEM loads its bootstrap only later, out of sight of the check below.
  if (baseline == Baseline{"cufftmp"} && !is_open_mpi() && !environment_text("NVSHMEM_BOOTSTRAP_PLUGIN")) {
    return {.refusal =
                "NVSHMEM's own bootstrap is built for Open MPI; build one for this MPI, and name it in "
                "NVSHMEM_BOOTSTRAP_PLUGIN",
            .is_foreign = true};
  }
  const std::set<std::string> before = loaded_libraries();
  void* const handle = dlopen(path.c_str(), load_flags);
  if (handle == nullptr)
    return {.refusal = fmt::format("its module can't be loaded: {}", dlerror()), .is_broken = true};
  for (const std::string& library : loaded_libraries()) {
    if (before.contains(library) || !has_another_mpi(library)) continue;
    dlclose(handle);
    return foreign_module(library);
  }

  Module module;
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(handle, name));
    if (function == nullptr) module.refusal = fmt::format("{} has no function {}", path, name);
  };
  find(module.destroy, "fftbench_baseline_destroy");
  find(module.inverse, "fftbench_baseline_inverse");
  find(module.forward, "fftbench_baseline_forward");
  find(module.create, "fftbench_baseline_create");
  return module;
}

}  // namespace

const Module& load_module(const Baseline& baseline) {
  static std::map<Baseline, Module> modules;
  // oneMKL looks for its cluster part only when it is first loaded.
  if (baseline == Baseline{"mkl"} || baseline == Baseline{"heffte"}) load_module({"mkl-cluster"});
  if (!modules.contains(baseline)) modules[baseline] = open_module(baseline);
  return modules[baseline];
}

}  // namespace fftbench
