// Measures a job's links in rounds of disjoint pairs, and looks again at those that seem slow.
#pragma once

#include "bench/links/link_meter.h"

namespace fftbench {

struct Survey {
  std::vector<MeasuredLink> links;
  std::vector<MeasuredLink> typical;  // One for each kind that there is, while all ranks are busy.
  std::vector<Outlier> outliers;
  std::vector<Outlier> doubtful;  // They seem slow, but waiting for a core may explain that.
  std::vector<int> slow_ranks;    // But for those of slow nodes.
  std::vector<int> slow_nodes;
  bool is_complete = true;  // Every pair was measured.
  bool is_cut = false;      // The time ended before all that was planned was measured.
};

// Collective, and the same on every rank. After its first round it starts none past `limit_s`.
Survey survey_links(LinkMeter& meter, const Job& job, double limit_s);

}  // namespace fftbench
