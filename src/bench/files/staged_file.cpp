#include "bench/files/staged_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>
#include <vector>

#include "mpi/waiting.h"
#include "support/error.h"
#include "system/node_resources.h"

namespace fftbench {
namespace {

namespace fs = std::filesystem;

constexpr Index copy_bytes = Index{4} << 20;
constexpr std::size_t max_name_bytes = 200;  // With its suffix, it stays within what file systems allow.
constexpr std::string_view partial_suffix = ".partial-";  // Eight hexadecimal digits follow.

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

bool same_version(const std::optional<struct stat>& a, const std::optional<struct stat>& b) {
  if (!a || !b) return !a && !b;
  return a->st_ino == b->st_ino && a->st_size == b->st_size && a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
         a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

void require_room(const std::string& path, const fs::path& folder, Index bytes) {
  struct statvfs disk {};
  if (statvfs(folder.c_str(), &disk) == 0 && disk.f_blocks > 0 &&
      disk.f_bavail * disk.f_frsize < static_cast<std::uint64_t>(bytes)) {
    refuse_write(path, fmt::format("No space left on device: it needs {} bytes, and {} are free", bytes,
                                   disk.f_bavail * disk.f_frsize));
  }
  if (const auto limit = file_size_limit_bytes(); limit && *limit < bytes) {
    refuse_write(path,
                 fmt::format("File too large: it needs {} bytes, and `ulimit -f` allows {}", bytes, *limit));
  }
}

}  // namespace

fs::path final_target(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int link = 0; link < most_links && fs::is_symlink(path, error); link++) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

std::string path_beside(const std::string& path, const std::string& suffix) {
  const fs::path target = final_target(path);
  return folder_of(target) / (target.filename().string().substr(0, max_name_bytes) + suffix);
}

std::vector<fs::path> numbered_files(const fs::path& stem, const char* digits) {
  const std::string start = stem.filename();
  std::vector<fs::path> paths;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_of(stem), unreadable)) {
    const std::string name = entry.path().filename();
    if (name.size() > start.size() && name.starts_with(start) &&
        name.find_first_not_of(digits, start.size()) == std::string::npos)
      paths.push_back(entry.path());
  }
  return paths;
}

void require_writable(const std::string& path) {
  const fs::path target = final_target(path);
  const fs::path folder = folder_of(target);
  std::error_code error;
  if (!fs::is_directory(folder, error) && error != std::errc::permission_denied) {
    throw InputError(
        fmt::format("can't write {}: the folder {} doesn't exist. Create it first", path, folder.string()));
  }
  if (!target.has_filename() || (fs::exists(target, error) && !fs::is_regular_file(target, error))) {
    throw InputError(fmt::format("can't write {}: it is a folder, a pipe or a device. Name a file", path));
  }
  if (access(folder.c_str(), W_OK) != 0 || (access(target.c_str(), W_OK) != 0 && errno != ENOENT)) {
    refuse_write(path, std::strerror(errno));
  }
}

void remove_partial_copies(const std::string& path) {
  const std::string stem = path_beside(path, std::string(partial_suffix));
  for (const fs::path& copy : numbered_files(stem, "0123456789abcdef")) {
    if (copy.native().size() == stem.size() + 8) unlink(copy.c_str());
  }
}

void refuse_write(const std::string& path, const std::string& cause) {
  throw MachineError(
      fmt::format("can't write {}: {}. Nothing was changed. Choose a place that every node can write to, "
                  "with enough room",
                  path, cause));
}

Descriptor::Descriptor(const std::string& path, int flags, std::string shown_path, mode_t mode)
    : descriptor_(open(path.c_str(), flags | O_CLOEXEC, mode)), shown_path_(std::move(shown_path)) {
  if (descriptor_ < 0) refuse_write(shown_path_, std::strerror(errno));
}

Descriptor::~Descriptor() { close(descriptor_); }

void Descriptor::write(const std::byte* data, Index bytes, Index offset) const {
  for (Index done = 0; done < bytes;) {
    const ssize_t written = pwrite(descriptor_, data + done, bytes - done, offset + done);
    if (written < 0 && errno != EINTR) refuse_write(shown_path_, std::strerror(errno));
    done += std::max<ssize_t>(written, 0);
  }
}

void Descriptor::append(std::string_view text) const {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor_, text.data(), text.size());
    if (written < 0 && errno != EINTR && errno != EAGAIN) refuse_write(shown_path_, std::strerror(errno));
    text.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

void Descriptor::sync() const {
  if (fsync(descriptor_) != 0 && errno != EINVAL) refuse_write(shown_path_, std::strerror(errno));
}

StagedFile::StagedFile(std::string path, Index bytes)
    : path_(std::move(path)),
      target_(final_target(path_)),
      old_(status_of(target_)),
      staged_(path_beside(path_, fmt::format("{}{:08x}", partial_suffix, std::random_device()()))) {
  require_writable(path_);
  require_room(path_, folder_of(target_), bytes);
  const Descriptor file(staged_path(), O_WRONLY | O_CREAT | O_EXCL, path_);
  if (old_) {
    // Only root may keep the owner, but any member may keep the group.
    [[maybe_unused]] const bool kept =
        fchown(file.get(), old_->st_uid, old_->st_gid) == 0 || fchown(file.get(), -1, old_->st_gid) == 0;
    fchmod(file.get(), old_->st_mode & 0777);
  }
}

void StagedFile::copy_old_contents() const {
  const Descriptor from(target_, O_RDONLY, path_);
  const Descriptor to(staged_path(), O_WRONLY, path_);
  std::vector<std::byte> buffer(copy_bytes);
  for (Index offset = 0;;) {
    const ssize_t bytes = pread(from.get(), buffer.data(), buffer.size(), offset);
    if (bytes == 0) return;
    if (bytes < 0 && errno == EINTR) continue;
    if (bytes < 0) refuse_write(path_, std::strerror(errno));
    to.write(buffer.data(), bytes, offset);
    offset += bytes;
    report_progress();
  }
}

void StagedFile::commit() {
  Descriptor(staged_path(), O_WRONLY, path_)
      .sync();  // It may take long, so the look at the file comes after.
  if (!same_version(old_, status_of(target_))) {
    throw MachineError(
        fmt::format("another program changed {} while it was being written, so it was left as that program "
                    "made it. Give each job its own file",
                    path_));
  }
  replace();
}

void StagedFile::replace() {
  Descriptor(staged_path(), O_WRONLY, path_).sync();
  if (rename(staged_path().c_str(), target_.c_str()) != 0) refuse_write(path_, std::strerror(errno));
}

}  // namespace fftbench
