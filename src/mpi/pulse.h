// The watchdog's messages, on a communicator of their own.
//
// The ranks form a ring. Each tells the next that it is alive, and how long ago any rank that it knows of
// made progress. So a stalled rank is found by its successor and a deadlock by all, at a cost per rank that
// doesn't grow with the job. Only the main thread calls MPI, which keeps MPI_THREAD_MULTIPLE out of the
// timings.
#pragma once

#include <mpi.h>

#include <optional>
#include <string>

#include "support/immovable.h"

namespace fftbench {

// A rank's word that it is ending the job.
struct AbortNotice {
  int rank = 0;
  std::string message;
};

class Pulse : Immovable {
 public:
  Pulse();  // Collective, as is close.
  void close();

  int rank() const { return rank_; }
  int size() const { return size_; }
  int predecessor() const { return (rank_ + size_ - 1) % size_; }
  const std::string& predecessor_host() const { return predecessor_host_; }

  // Receives beats, and sends one if it is due. Times are on this rank's clock.
  void beat(double now_s, double own_progress_s, double interval_s);
  double heard_s() const { return heard_s_; }        // From the predecessor.
  double progress_s() const { return progress_s_; }  // Of any rank.

  // The message must stay valid until the process ends.
  void announce_abort(const std::string& message);
  std::optional<AbortNotice> receive_abort();

  // Rank 0 confirms to an aborting rank that it has recorded the failure.
  void confirm(int to);
  bool confirmed();

 private:
  bool receive_beat(double now_s);
  bool beat_delivered();

  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  std::string predecessor_host_;
  MPI_Request sending_ = MPI_REQUEST_NULL;
  double sent_age_s_ = 0;  // The buffer of `sending_`.
  double sent_s_ = 0;
  double sent_progress_s_ = 0;
  double heard_s_ = 0;
  double progress_s_ = 0;
};

std::string host_name();

}  // namespace fftbench
