// An owned MPI communicator. Sizes are 64-bit, and every wait can be watched.
#pragma once

#include <mpi.h>
#include <unistd.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "geometry/box.h"
#include "support/immovable.h"

namespace fftbench {

// Marks an Error that every rank of the communicator throws.
struct Agreed {};

// Between MPI_Init and MPI_Finalize. An owner of an MPI handle may outlive that, and then lets it be.
bool mpi_is_running();

std::string host_name();

class Communicator : Immovable {
 public:
  struct WithinNode {};

  explicit Communicator(MPI_Comm parent);                        // A duplicate.
  Communicator(const Communicator& parent, WithinNode /*tag*/);  // The ranks that can share memory.
  Communicator(const Communicator& parent, int color);           // The ranks that give the same color.
  ~Communicator();

  MPI_Comm handle() const { return handle_; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }

  // In a child of the process that made it. There, barriers and reductions of several ranks throw InputError.
  bool is_forked() const { return getpid() != process_; }

  // `step` is for the watchdog's message.
  void barrier(const char* step = "a barrier") const { spread_bits({}, {}, step); }

  // For a destructor. If MPI has ended or failed, there is nobody to wait for.
  void last_barrier(const char* step) const noexcept;

  // The union of the ranks' bits in each of a few words, with no allocation. `spare` is as long as they are.
  void spread_bits(std::span<std::uint64_t> values, std::span<std::uint64_t> spare, const char* step) const;

  // Element by element, in place, on every rank. A NaN on any rank gives a NaN.
  void sum(std::span<double> values) const;
  void max(std::span<double> values) const;
  double sum(double value) const;
  double max(double value) const;
  bool any(bool value) const;
  int first_rank(bool chosen) const;  // size() if none is.

  void broadcast(std::string& text, int root = 0) const;
  std::vector<std::string> all_gather(const std::string& text) const;
  std::vector<double> all_gather(std::span<const double> values) const;  // Equal counts, in rank order.

  void send(const void* data, Index bytes, int to) const;
  void receive(void* data, Index bytes, int from) const;

  // Runs local work. If it throws on any rank, every rank throws the Error of the lowest such rank.
  void together(const std::function<void()>& work) const;

 private:
  void require_partners() const;
  void reduce(std::span<double> values, MPI_Op operation) const;

  MPI_Comm handle_ = MPI_COMM_NULL;
  pid_t process_ = getpid();
  int rank_ = 0;
  int size_ = 1;
};

// Runs collective work. Gives the message of the error that the ranks have agreed on, if there is one.
std::string refusal_of(const std::function<void()>& work);

}  // namespace fftbench
