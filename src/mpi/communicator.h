// An owned MPI communicator. Sizes are 64-bit, and every wait is under the watchdog.
#pragma once

#include <mpi.h>

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "geometry/box.h"
#include "support/immovable.h"

namespace fftbench {

// Marks an Error that every rank of the communicator throws.
struct Agreed {};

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

  // `step` is for the watchdog's message.
  void barrier(const char* step = "a barrier") const;

  // Element by element, in place, on every rank. A NaN on any rank gives a NaN.
  void sum(std::span<double> values) const;
  void max(std::span<double> values) const;
  double sum(double value) const;
  double max(double value) const;
  bool any(bool value) const;

  void broadcast(std::string& text, int root = 0) const;
  std::vector<std::string> all_gather(const std::string& text) const;
  std::vector<double> all_gather(std::span<const double> values) const;  // Equal counts, in rank order.

  void send(const void* data, Index bytes, int to) const;
  void receive(void* data, Index bytes, int from) const;

  // Runs local work. If it throws on any rank, every rank throws the Error of the lowest such rank.
  void together(const std::function<void()>& work) const;

 private:
  void reduce(std::span<double> values, MPI_Op operation) const;

  MPI_Comm handle_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace fftbench
