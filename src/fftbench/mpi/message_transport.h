// What the two MPI transports share.
#pragma once

#include "mpi/transports.h"

namespace fftbench {

class MessageTransport : public Transport {
 public:
  explicit MessageTransport(const Communicator& world) : world_(world.handle()) {}

  void progress() final;

  const Communicator& world() const { return world_; }

 private:
  friend class MessageTransfer;

  Communicator world_;  // Its own, so that no other message can match an exchange's.
  int under_way_ = 0;
};

class MessageTransfer : public Transfer {
 public:
  MessageTransfer(MessageTransport& transport, std::string name)
      : transport_(transport), name_(std::move(name)) {}

  void start(const Call& call) final;
  void wait(const Call& call) final;
  bool stream_ordered() const final { return requests_.empty(); }

 protected:
  void set_request_count(std::size_t count) { requests_.resize(count, MPI_REQUEST_NULL); }
  const char* name() const { return name_.c_str(); }

 private:
  // Starts one operation per request, or does it whole.
  virtual void post(const Memory& memory, std::span<MPI_Request> requests) = 0;

  MessageTransport& transport_;
  std::string name_;
  std::vector<MPI_Request> requests_;
};

std::unique_ptr<Transfer> make_pairwise_transfer(MessageTransport& transport, const Exchange& exchange,
                                                 const std::string& name);

}  // namespace fftbench
