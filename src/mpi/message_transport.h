// What the two MPI transports share.
#pragma once

#include "mpi/transports.h"

namespace fftbench {

class MessageTransport : public Transport {
 public:
  MessageTransport(const Communicator& world, const Communicator& node)
      : world_(world.handle()), node_(node) {}

  void fence() final;
  void progress() final;

  const Communicator& world() const { return world_; }

 private:
  friend class MessageTransfer;

  Communicator world_;  // Its own, so that no other message can match an exchange's.
  const Communicator& node_;
  int under_way_ = 0;
};

class MessageTransfer : public Transfer {
 public:
  MessageTransfer(MessageTransport& transport, std::string name)
      : transport_(transport), name_(std::move(name)) {}

  void start() final;
  void wait() final;

 protected:
  void set_request_count(std::size_t count) { requests_.resize(count, MPI_REQUEST_NULL); }
  const char* name() const { return name_.c_str(); }

 private:
  // Starts one operation per request.
  virtual void post(std::span<MPI_Request> requests) = 0;

  MessageTransport& transport_;
  std::string name_;
  std::vector<MPI_Request> requests_;
};

}  // namespace fftbench
