#include "mpi/shared_memory.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <deque>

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

// Its name lasts only until the other ranks have opened it.
struct SharedFile : Immovable {
  explicit SharedFile(Index bytes) {
    if (bytes > file_size_limit_bytes().value_or(bytes)) refuse(bytes, "ulimit -f is too low");
    const int descriptor = mkostemp(path.data(), O_CLOEXEC);
    if (descriptor < 0) refuse(bytes, std::strerror(errno));
    const int error = ftruncate(descriptor, bytes) == 0 ? 0 : errno;
    close(descriptor);
    if (error == 0) return;
    unlink(path.c_str());
    refuse(bytes, std::strerror(error));
  }

  ~SharedFile() { unlink(path.c_str()); }

  std::string path = shared_memory_folder() + "/fftbench-XXXXXX";
};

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
      const Index free_bytes = shared_memory_free_bytes().value_or(total_bytes);
      if (total_bytes > free_bytes) refuse(total_bytes, fmt::format("it has {} bytes available", free_bytes));
      file.emplace(bytes);
    });
    const std::vector<std::string> files = node.all_gather(fmt::format("{} {}", bytes, file->path));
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

std::unique_ptr<Allocation> allocate_shared(const Communicator& node, const std::vector<int>& node_ranks,
                                            Index bytes, const Spread& spread) {
  if (node.size() == 1) return allocate_host(bytes, spread);
  return std::make_unique<SharedAllocation>(node, node_ranks, round_up(bytes, sysconf(_SC_PAGESIZE)), spread);
}

}  // namespace fftbench
