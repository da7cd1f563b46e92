#include "mpi/pulse.h"

#include <sched.h>

#include <algorithm>
#include <array>

namespace fftbench {
namespace {

enum Tag { host_tag, beat_tag, abort_tag, confirm_tag };

// Short enough to be sent eagerly, without the receiver's help.
constexpr std::size_t notice_limit_bytes = 2000;

std::optional<MPI_Status> probe(MPI_Comm handle, int source, Tag tag) {
  int found = 0;
  MPI_Status status;
  MPI_Iprobe(source, tag, handle, &found, &status);
  return found != 0 ? std::optional(status) : std::nullopt;
}

void send_and_forget(MPI_Comm handle, const char* data, std::size_t bytes, int to, Tag tag) {
  std::array<MPI_Request, 1> request{MPI_REQUEST_NULL};
  if (MPI_Isend(data, static_cast<int>(bytes), MPI_BYTE, to, tag, handle, request.data()) == MPI_SUCCESS) {
    MPI_Request_free(request.data());
  }
}

}  // namespace

std::string host_name() {
  std::array<char, MPI_MAX_PROCESSOR_NAME + 1> name{};
  int length = 0;
  MPI_Get_processor_name(name.data(), &length);
  return name.data();
}

Pulse::Pulse() {
  MPI_Comm_dup(MPI_COMM_WORLD, &handle_);
  // A dead peer must not end this rank before it has said what happened.
  MPI_Comm_set_errhandler(handle_, MPI_ERRORS_RETURN);
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
  const std::string own = host_name();
  std::array<char, MPI_MAX_PROCESSOR_NAME + 1> other{};
  MPI_Sendrecv(own.data(), static_cast<int>(own.size()), MPI_CHAR, (rank_ + 1) % size_, host_tag,
               other.data(), MPI_MAX_PROCESSOR_NAME, MPI_CHAR, predecessor(), host_tag, handle_,
               MPI_STATUS_IGNORE);
  predecessor_host_ = other.data();
}

void Pulse::close() {
  // Beats are synchronous sends, so none is under way once every rank has reached the barrier.
  while (!beat_delivered()) {
    if (!receive_beat(0)) sched_yield();
  }
  MPI_Ibarrier(handle_, &sending_);
  while (!beat_delivered()) {
    if (!receive_beat(0)) sched_yield();
  }
  MPI_Comm_free(&handle_);
}

bool Pulse::beat_delivered() {
  int done = 0;
  MPI_Test(&sending_, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

bool Pulse::receive_beat(double now_s) {
  if (!probe(handle_, predecessor(), beat_tag)) return false;
  double age_s = 0;
  MPI_Recv(&age_s, 1, MPI_DOUBLE, predecessor(), beat_tag, handle_, MPI_STATUS_IGNORE);
  heard_s_ = now_s;
  progress_s_ = std::max(progress_s_, now_s - age_s);
  return true;
}

void Pulse::beat(double now_s, double own_progress_s, double interval_s) {
  progress_s_ = std::max(progress_s_, own_progress_s);
  if (size_ == 1) {
    heard_s_ = now_s;
    return;
  }
  const bool delivered = beat_delivered();
  receive_beat(now_s);
  const bool due = now_s - sent_s_ >= interval_s || progress_s_ - sent_progress_s_ >= interval_s;
  if (!due || !delivered) return;
  sent_s_ = now_s;
  sent_progress_s_ = progress_s_;
  sent_age_s_ = now_s - progress_s_;
  MPI_Issend(&sent_age_s_, 1, MPI_DOUBLE, (rank_ + 1) % size_, beat_tag, handle_, &sending_);
}

void Pulse::announce_abort(const std::string& message) {
  for (int to = 0; to < size_; to++) {
    const std::size_t bytes = to == 0 ? std::min(message.size(), notice_limit_bytes) : 0;
    if (to != rank_) send_and_forget(handle_, message.data(), bytes, to, abort_tag);
  }
}

std::optional<AbortNotice> Pulse::receive_abort() {
  const auto status = probe(handle_, MPI_ANY_SOURCE, abort_tag);
  if (!status) return std::nullopt;
  int bytes = 0;
  MPI_Get_count(&*status, MPI_BYTE, &bytes);
  AbortNotice notice{status->MPI_SOURCE, std::string(bytes, '\0')};
  MPI_Recv(notice.message.data(), bytes, MPI_BYTE, notice.rank, abort_tag, handle_, MPI_STATUS_IGNORE);
  return notice;
}

void Pulse::confirm(int to) { send_and_forget(handle_, nullptr, 0, to, confirm_tag); }

bool Pulse::confirmed() { return probe(handle_, 0, confirm_tag).has_value(); }

}  // namespace fftbench
