// Times messages between two ranks, through a backend's own transport.
#pragma once

#include "bench/links/link.h"
#include "bench/validate/faults.h"
#include "engine/hardware.h"

namespace fftbench {

class LinkMeter : Immovable {
 public:
  // Collective. The fault slow-link slows the way from the last rank to the first, and slow-rank all of the
  // last's.
  LinkMeter(const Strategy& strategy, std::optional<Fault> fault, Job& job);

  Index message_bytes() const { return message_bytes_; }

  // Both ranks call it, and each gets the link that ends at it. Noise only adds time, so the best of a few
  // counts.
  MeasuredLink measure(int partner);

 private:
  double slowed(double seconds, int from, int to) const;

  int rank_;
  int last_rank_;
  std::optional<Fault> fault_;
  Index message_bytes_;
  Hardware hardware_;
  Memory memory_;
};

}  // namespace fftbench
