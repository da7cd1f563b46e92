#include "bench/links/link_meter.h"

#include <cmath>

#include "bench/measure/sampler.h"
#include "mpi/waiting.h"

namespace fftbench {
namespace {

Memory two_buffers(const Strategy& strategy, int rank, Index bytes, const Hardware& hardware) {
  const Space space = strategy.staged ? Space::pinned : Space::local;
  const Plan plan{rank, {{"sends", bytes, space}, {"receives", bytes, space}}};
  hardware.transport->connect(plan);
  return allocate_memory(plan.buffers, plan, *hardware.device, hardware.together);
}

// One message, which can be sent or received again and again.
class Post {
 public:
  Post(bool sends, int partner, int rank, Index bytes, const Hardware& hardware, const Memory& memory)
      : device_(*hardware.device), call_{memory, device_.own_stream()} {
    (sends ? exchange_.sends : exchange_.receives)
        .push_back({partner, flat_view(sends ? 0 : 1, rank, 0, bytes)});
    transfer_ = hardware.transport->prepare(exchange_, "a message between two ranks");
  }

  void operator()() const {
    transfer_->start(call_);
    transfer_->wait(call_);
    device_.synchronize(call_.stream);
  }

 private:
  Device& device_;
  Call call_;
  Exchange exchange_;
  std::unique_ptr<Transfer> transfer_;
};

}  // namespace

LinkMeter::LinkMeter(const Strategy& strategy, std::optional<Fault> fault, Job& job)
    : rank_(job.world().rank()),
      last_rank_(job.world().size() - 1),
      fault_(fault),
      message_bytes_(Index{strategy.device == DeviceKind::gpu ? 64 : 4} << 20),
      hardware_(strategy, job, job.communicators()),
      memory_(two_buffers(strategy, rank_, message_bytes_, hardware_)) {}

double LinkMeter::slowed(double seconds, int from, int to) const {
  const bool is_slowed = fault_ == Fault::slow_rank
                             ? from == last_rank_ || to == last_rank_
                             : fault_ == Fault::slow_link && from == last_rank_ && to == 0;
  return is_slowed ? seconds + linger(seconds) : seconds;
}

// The receiver times a long message from the arrival of a short one before it, so the way back takes no part.
MeasuredLink LinkMeter::measure(int partner) {
  constexpr int round_trips = 20;
  constexpr int long_messages = 8;
  const Post send_short(true, partner, rank_, message_alignment, hardware_, memory_);
  const Post receive_short(false, partner, rank_, message_alignment, hardware_, memory_);
  const Post send_long(true, partner, rank_, message_bytes_, hardware_, memory_);
  const Post receive_long(false, partner, rank_, message_bytes_, hardware_, memory_);
  double trip_s = HUGE_VAL;
  double long_s = HUGE_VAL;
  for (const bool receives : {rank_<partner, rank_> partner}) {
    for (int turn = 0; turn < round_trips + long_messages; turn++) {
      report_progress();
      if (!receives) {
        receive_short();
        send_short();
        if (turn >= round_trips) send_long();
        continue;
      }
      const Stopwatch trip;
      send_short();
      receive_short();
      trip_s = std::min(trip_s, slowed(trip.seconds(), partner, rank_));
      if (turn < round_trips) continue;
      const Stopwatch watch;
      receive_long();
      long_s = std::min(long_s, slowed(watch.seconds(), partner, rank_));
    }
  }
  return {.from = partner,
          .to = rank_,
          .bytes_per_s = static_cast<double>(message_bytes_) / long_s,
          .latency_s = trip_s / 2};
}

}  // namespace fftbench
