// A trace's upgrade campaign, with the true durations. Policies never see these types.
#pragma once

#include <optional>
#include <vector>

#include "formats/upgrade/duration_tables.h"
#include "formats/upgrade/pending_upgrades.h"

namespace berth {

// A row of upgrades.csv.
struct TraceUpgrade {
  HostId host;
  PendingUpgrade listed;           // All that may be known of it beforehand.
  std::optional<Millis> released;  // Absent when it is pending from the start.
  Millis true_duration_ms = 0;
};

// A row of upgrade_windows.csv.
struct UpgradeWindow {
  Millis start = 0;
  Millis end = 0;
  std::size_t max_down = 1;
};

struct TraceCampaign {
  std::vector<TraceUpgrade> upgrades;  // In file order.
  std::vector<UpgradeWindow> windows;  // In order, without overlaps.
  std::vector<PastUpgrade> history;
};

}  // namespace berth
