#include "mpi/communicator.h"

#include <cmath>
#include <limits>
#include <numeric>

#include "mpi/errors.h"
#include "mpi/limits.h"
#include "mpi/waiting.h"

namespace fftbench {
namespace {

enum Tag { message_tag, spread_tag };

// `start` begins one nonblocking operation.
template <class Start>
void complete(const char* step, Start&& start) {
  std::array<MPI_Request, 1> request{};
  check_mpi(start(request.data()), step);
  wait_all(step, request);
}

// Calls visit(first, count) on pieces that MPI's `int` can count.
template <class Visit>
void for_each_piece(Index total, Index limit, Visit&& visit) {
  for (Index first = 0; first < total; first += limit) {
    visit(first, static_cast<int>(std::min(limit, total - first)));
  }
}

template <class Base>
struct AgreedError : Base, Agreed {
  explicit AgreedError(const Base& error) : Base(error) {}
};

constexpr char out_of_memory_kind = 'm';  // The other kinds of error are their exit codes.

[[noreturn]] void throw_agreed(char kind, const std::string& message) {
  if (kind == out_of_memory_kind) throw AgreedError<OutOfMemory>(OutOfMemory(message));
  const auto code = static_cast<ExitCode>(kind);
  if (code == ExitCode::bad_input) throw AgreedError<InputError>(InputError(message));
  if (code == ExitCode::machine) throw AgreedError<MachineError>(MachineError(message));
  throw AgreedError<Error>(Error(code, message));
}

}  // namespace

bool mpi_is_running() {
  int started = 0;
  int finalized = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&finalized);
  return started != 0 && finalized == 0;
}

std::string host_name() {
  std::array<char, MPI_MAX_PROCESSOR_NAME + 1> name{};
  int length = 0;
  MPI_Get_processor_name(name.data(), &length);
  return name.data();
}

Communicator::Communicator(MPI_Comm parent) {
  complete("a new communicator",
           [&](MPI_Request* request) { return MPI_Comm_idup(parent, &handle_, request); });
  MPI_Comm_set_errhandler(handle_, MPI_ERRORS_RETURN);
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
}

Communicator::Communicator(const Communicator& parent, WithinNode /*tag*/) {
  const char* step = "the node's communicator";
  parent.barrier(step);
  const Waiting waiting(step);
  check_mpi(MPI_Comm_split_type(parent.handle_, MPI_COMM_TYPE_SHARED, parent.rank_, MPI_INFO_NULL, &handle_),
            step);
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
}

Communicator::Communicator(const Communicator& parent, int color) {
  const char* step = "a new communicator";
  parent.barrier(step);
  const Waiting waiting(step);
  check_mpi(MPI_Comm_split(parent.handle_, color, parent.rank_, &handle_), step);
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
}

Communicator::~Communicator() {
  if (mpi_is_running() && !is_forked()) MPI_Comm_free(&handle_);
}

void Communicator::require_partners() const {
  if (size_ > 1 && is_forked())
    throw InputError("a forked process is no MPI rank; call a plan of several ranks where it was made");
}

// By dissemination. MPI_Barrier can't be watched, and MPI's other collective calls allocate.
void Communicator::spread_bits(std::span<std::uint64_t> values, std::span<std::uint64_t> spare,
                               const char* step) const {
  require_partners();
  const auto count = static_cast<int>(values.size());
  for (int distance = 1; distance < size_; distance *= 2) {
    std::array<MPI_Request, 2> requests{};
    const int from = (rank_ + size_ - distance) % size_;
    const int to = (rank_ + distance) % size_;
    check_mpi(MPI_Irecv(spare.data(), count, MPI_UINT64_T, from, spread_tag, handle_, &requests.front()),
              step);
    check_mpi(MPI_Isend(values.data(), count, MPI_UINT64_T, to, spread_tag, handle_, &requests.back()), step);
    wait_all(step, requests);
    for (int i = 0; i < count; i++) values[i] |= spare[i];
  }
}

void Communicator::last_barrier(const char* step) const noexcept {
  try {
    if (mpi_is_running()) barrier(step);
  } catch (const Error&) {
    return;
  }
}

void Communicator::reduce(std::span<double> values, MPI_Op operation) const {
  require_partners();
  const Index limit = std::max<Index>(message_limit_bytes() / Index{sizeof(double)}, 1);
  for_each_piece(std::ssize(values), limit, [&](Index first, int count) {
    complete("a reduction", [&](MPI_Request* request) {
      return MPI_Iallreduce(MPI_IN_PLACE, &values[first], count, MPI_DOUBLE, operation, handle_, request);
    });
  });
}

void Communicator::sum(std::span<double> values) const { reduce(values, MPI_SUM); }

void Communicator::max(std::span<double> values) const {
  // MPI_MAX may drop a NaN, so each value travels with a flag.
  std::array<double, 512> pairs{};
  for_each_piece(std::ssize(values), std::ssize(pairs) / 2, [&](Index first, Index count) {
    for (Index i = 0; i < count; i++) {
      const bool is_nan = std::isnan(values[first + i]);
      pairs[2 * i] = is_nan ? 0 : values[first + i];
      pairs[2 * i + 1] = is_nan ? 1 : 0;
    }
    reduce(std::span(pairs).first(2 * count), MPI_MAX);
    for (Index i = 0; i < count; i++) {
      values[first + i] = pairs[2 * i + 1] > 0 ? std::numeric_limits<double>::quiet_NaN() : pairs[2 * i];
    }
  });
}

double Communicator::sum(double value) const {
  sum({&value, 1});
  return value;
}

double Communicator::max(double value) const {
  max({&value, 1});
  return value;
}

bool Communicator::any(bool value) const { return sum(value ? 1.0 : 0.0) > 0; }

void Communicator::broadcast(std::string& text, int root) const {
  Index length = std::ssize(text);
  complete("a broadcast",
           [&](MPI_Request* request) { return MPI_Ibcast(&length, 1, MPI_INT64_T, root, handle_, request); });
  text.resize(length);
  for_each_piece(length, message_limit_bytes(), [&](Index first, int count) {
    complete("a broadcast", [&](MPI_Request* request) {
      return MPI_Ibcast(&text[first], count, MPI_BYTE, root, handle_, request);
    });
  });
}

std::vector<std::string> Communicator::all_gather(const std::string& text) const {
  const std::vector<double> lengths = all_gather(std::array{static_cast<double>(text.size())});
  std::vector<std::string> texts(size_);
  if (std::reduce(lengths.begin(), lengths.end()) > static_cast<double>(message_limit_bytes())) {
    texts[rank_] = text;
    for (int root = 0; root < size_; root++) broadcast(texts[root], root);
    return texts;
  }
  const std::vector<int> counts(lengths.begin(), lengths.end());
  std::vector<int> offsets(size_);
  std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), 0);
  std::string joined(offsets.back() + counts.back(), '\0');
  complete("a gather", [&](MPI_Request* request) {
    return MPI_Iallgatherv(text.data(), counts[rank_], MPI_BYTE, joined.data(), counts.data(), offsets.data(),
                           MPI_BYTE, handle_, request);
  });
  for (int rank = 0; rank < size_; rank++) texts[rank] = joined.substr(offsets[rank], counts[rank]);
  return texts;
}

std::vector<double> Communicator::all_gather(std::span<const double> values) const {
  std::vector<double> all(values.size() * size_);
  std::vector<double> piece;
  const Index limit = std::max<Index>(message_limit_bytes() / Index{sizeof(double)} / size_, 1);
  for_each_piece(std::ssize(values), limit, [&](Index first, int count) {
    piece.resize(Index{count} * size_);
    complete("a gather", [&](MPI_Request* request) {
      return MPI_Iallgather(&values[first], count, MPI_DOUBLE, piece.data(), count, MPI_DOUBLE, handle_,
                            request);
    });
    for (Index rank = 0; rank < size_; rank++) {
      std::copy_n(&piece[rank * count], count, &all[rank * values.size() + first]);
    }
  });
  return all;
}

void Communicator::send(const void* data, Index bytes, int to) const {
  for_each_piece(bytes, message_limit_bytes(), [&](Index first, int count) {
    complete("a send", [&](MPI_Request* request) {
      return MPI_Isend(static_cast<const std::byte*>(data) + first, count, MPI_BYTE, to, message_tag, handle_,
                       request);
    });
  });
}

void Communicator::receive(void* data, Index bytes, int from) const {
  for_each_piece(bytes, message_limit_bytes(), [&](Index first, int count) {
    complete("a message", [&](MPI_Request* request) {
      return MPI_Irecv(static_cast<std::byte*>(data) + first, count, MPI_BYTE, from, message_tag, handle_,
                       request);
    });
  });
}

int Communicator::first_rank(bool chosen) const { return -static_cast<int>(max(chosen ? -rank_ : -size_)); }

void Communicator::together(const std::function<void()>& work) const {
  std::string failure;  // Its kind in one byte, then the message.
  try {
    work();
  } catch (const OutOfMemory& error) {
    failure = out_of_memory_kind + std::string(error.what());
  } catch (const std::exception& exception) {
    const Error error = as_error(exception);
    failure = static_cast<char>(error.code()) + std::string(error.what());
  }
  const int first_failed = first_rank(!failure.empty());
  if (first_failed == size_) return;
  broadcast(failure, first_failed);
  throw_agreed(failure[0], failure.substr(1));
}

// An allocation that fails is never a reason to go on without something.
std::string refusal_of(const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const OutOfMemory&) {
    throw;
  } catch (const Error& error) {
    if (dynamic_cast<const Agreed*>(&error) == nullptr) throw;
    return error.what();
  }
}

}  // namespace fftbench
