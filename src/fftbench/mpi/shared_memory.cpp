#include "mpi/shared_memory.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <deque>
#include <filesystem>

#include "mpi/waiting.h"
#include "support/error.h"
#include "system/node_resources.h"

namespace fftbench {
namespace {

// Linux 5.14 and 6.1 have these; older headers lack the names.
constexpr int madvise_populate_write = 23;
constexpr int madvise_collapse = 25;

[[noreturn]] void refuse(Index bytes, const std::string& cause) {
  throw MachineError(fmt::format(R"(can't share {} bytes in {}: {}; enlarge it, or set backend to "mpi")",
                                 bytes, shared_memory_folder(), cause));
}

constexpr std::string_view name_start = "fftbench-";
constexpr std::string_view name_end = "XXXXXX";

// Its name lasts only until the other ranks have opened it. Meanwhile it is empty, and its maker locks it.
class SharedFile : Immovable {
 public:
  explicit SharedFile(Index bytes) {
    if (bytes > file_size_limit_bytes().value_or(bytes)) refuse(bytes, "ulimit -f is too low");
    // Until it is locked, another job may take it for abandoned.
    for (struct stat status{}; status.st_nlink == 0; fstat(descriptor_, &status)) {
      if (descriptor_ >= 0) close(descriptor_);
      path_ = fmt::format("{}/{}{}", shared_memory_folder(), name_start, name_end);
      descriptor_ = mkostemp(path_.data(), O_CLOEXEC);
      if (descriptor_ < 0) refuse(bytes, std::strerror(errno));
      flock(descriptor_, LOCK_EX);
    }
    if (ftruncate(descriptor_, bytes) == 0) return;
    const int error = errno;
    remove();
    refuse(bytes, std::strerror(error));
  }

  ~SharedFile() { remove(); }

  const std::string& path() const { return path_; }

 private:
  void remove() const {
    unlink(path_.c_str());
    close(descriptor_);
  }

  std::string path_;
  int descriptor_ = -1;
};

// A user's file may have such a name too, but would hold something.
bool is_abandoned(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 && status.st_mode == (S_IFREG | S_IRUSR | S_IWUSR) &&
         status.st_uid == geteuid() && status.st_blocks == 0 && flock(descriptor, LOCK_EX | LOCK_NB) == 0;
}

// Strided passes miss the TLB on every row of small pages, so it asks for huge ones, at an address that fits.
class Mapping : Immovable {
 public:
  Mapping(const std::string& path, Index bytes) : bytes_(bytes) {
    if (bytes == 0) return;
    room_ = mmap(nullptr, room_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room_ == MAP_FAILED) refuse(bytes, "ulimit -v is too low");
    data_ = reinterpret_cast<std::byte*>(round_up(reinterpret_cast<Index>(room_), huge_page_bytes));
    const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    const bool mapped = descriptor >= 0 && mmap(data_, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                                                descriptor, 0) != MAP_FAILED;
    const int error = errno;
    if (descriptor >= 0) close(descriptor);
    if (mapped) return;
    munmap(room_, room_bytes());
    refuse(bytes, std::strerror(error));
  }

  ~Mapping() {
    if (bytes_ > 0) munmap(room_, room_bytes());
  }

  std::byte* data() const { return data_; }
  Index bytes() const { return bytes_; }

  // Where the file system is full, a first store would raise SIGBUS.
  void populate(const Spread& spread) {
    if (bytes_ >= huge_page_bytes) madvise(data_, bytes_, MADV_HUGEPAGE);
    std::atomic<bool> is_full = false;
    spread(ceil_div(bytes_, huge_page_bytes), [&](Index page) {
      const Index first = page * huge_page_bytes;
      const Index length = std::min(huge_page_bytes, bytes_ - first);
      // Collapsing needs one page to be there, and would copy any others.
      if (length == huge_page_bytes && madvise(data_ + first, 1, madvise_populate_write) == 0)
        madvise(data_ + first, length, madvise_collapse);
      if (madvise(data_ + first, length, madvise_populate_write) != 0 && errno != EINVAL) is_full = true;
      if (!is_full) std::memset(data_ + first, 0, length);
    });
    if (is_full) refuse(bytes_, "it is full");
  }

  // Once its owner has populated it.
  void use_huge_pages() {
    if (bytes_ < huge_page_bytes) return;
    madvise(data_, bytes_, MADV_HUGEPAGE);
    madvise(data_, bytes_ / huge_page_bytes * huge_page_bytes, madvise_collapse);
    report_progress();
  }

 private:
  Index room_bytes() const { return bytes_ + huge_page_bytes; }

  Index bytes_;
  void* room_ = nullptr;
  std::byte* data_ = nullptr;
};

class SharedAllocation final : public Allocation {
 public:
  SharedAllocation(const Communicator& node, std::vector<int> node_ranks, Index bytes, const Spread& spread)
      : node_ranks_(std::move(node_ranks)), own_(node.rank()) {
    const auto total_bytes = static_cast<Index>(node.sum(static_cast<double>(bytes)));
    std::optional<SharedFile> file;
    node.together([&] {
      if (node.is_root()) remove_abandoned_shared_files();
      const Index free_bytes = shared_memory_free_bytes().value_or(total_bytes);
      if (total_bytes > free_bytes) refuse(total_bytes, fmt::format("it has {} bytes available", free_bytes));
      file.emplace(bytes);
    });
    const std::vector<std::string> files = node.all_gather(fmt::format("{} {}", bytes, file->path()));
    node.together([&] {
      for (const std::string& text : files)
        parts_.emplace_back(text.substr(text.find(' ') + 1), std::stoll(text));
    });
    file.reset();
    node.together([&] { parts_[own_].populate(spread); });
    for (Mapping& part : parts_) part.use_huge_pages();
  }

  std::byte* base(int rank) const override {
    return parts_.at(std::ranges::lower_bound(node_ranks_, rank) - node_ranks_.begin()).data();
  }

  Index held_bytes() const override { return parts_[own_].bytes(); }

 private:
  std::vector<int> node_ranks_;
  int own_;
  std::deque<Mapping> parts_;
};

}  // namespace

// Sites whose /dev/shm is small have told Open MPI of a better place.
std::string shared_memory_folder() {
  return environment_text("OMPI_MCA_osc_sm_backing_directory").value_or("/dev/shm");
}

std::optional<Index> shared_memory_free_bytes() {
  struct statvfs status {};
  if (statvfs(shared_memory_folder().c_str(), &status) != 0 || status.f_blocks == 0) return std::nullopt;
  return static_cast<Index>(status.f_bavail * status.f_frsize);
}

void remove_abandoned_shared_files() {
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(shared_memory_folder(), unreadable)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(name_start) || name.size() != name_start.size() + name_end.size()) continue;
    const int descriptor = open(entry.path().c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0) continue;
    if (is_abandoned(descriptor)) unlink(entry.path().c_str());
    close(descriptor);
  }
}

std::unique_ptr<Allocation> allocate_shared(const Communicator& node, const std::vector<int>& node_ranks,
                                            Index bytes, const Spread& spread) {
  if (node.size() == 1) return allocate_host(bytes, spread);
  return std::make_unique<SharedAllocation>(node, node_ranks, round_up(bytes, sysconf(_SC_PAGESIZE)), spread);
}

}  // namespace fftbench
