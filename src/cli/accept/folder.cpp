#include "cli/accept/folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include "bench/files/text_file.h"
#include "bench/job/console.h"

namespace fftbench {
namespace {

namespace fs = std::filesystem;

bool is_written_by_accept(const fs::path& path) {
  constexpr std::array<std::string_view, 9> names{"accept.json", "junit.xml",  "info.json",
                                                  "verify.json", "links.json", "timing.json",
                                                  "tune.json",   "peers.json", "burn-in.json"};
  const std::string name = (path.extension() == ".fftbench-journal" ? path.stem() : path.filename()).string();
  const bool is_best =
      name.starts_with("best-") && name.substr(name.find_first_not_of("0123456789x", 5) + 1) == "json";
  return is_best || std::ranges::count(names, name) > 0;
}

void set_earlier_run_aside(const fs::path& folder, const std::optional<std::string>& config) {
  std::set<fs::path> files{fs::directory_iterator(folder), fs::directory_iterator()};
  std::erase_if(files, std::not_fn(is_written_by_accept));
  if (files.empty()) return;
  if (config && std::ranges::any_of(files, [&](const fs::path& file) { return same_file(file, *config); }))
    throw InputError(
        fmt::format("accept would write over the config {}. Give --output another folder", *config));
  fs::path earlier = folder / "earlier";
  for (int number = 2; fs::exists(fs::symlink_status(earlier)); number++)
    earlier = folder / fmt::format("earlier-{}", number);
  fs::create_directory(earlier);
  for (const fs::path& file : files) fs::rename(file, earlier / file.filename());
  print_note(fmt::format("note: what {} held before is now in {}", folder.string(), earlier.string()));
}

}  // namespace

ClaimedFolder::ClaimedFolder(const fs::path& path, const std::optional<std::string>& config) try {
  if (path == "-" || (fs::exists(path) && !fs::is_directory(path)))
    throw InputError(
        fmt::format("--output {} is no folder, and accept writes several files. Name one", path.string()));
  fs::create_directories(path);
  lock_.emplace(path / "accept.json");
  set_earlier_run_aside(path, config);
} catch (const fs::filesystem_error& error) {
  throw MachineError(fmt::format("can't write in {}: {}. Give --output another folder", path.string(),
                                 error.code().message()));
}

}  // namespace fftbench
