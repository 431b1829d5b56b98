// Schedules each window of a generated fleet by what was known before it, and plays it out with the true
// durations.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "predict/duration/model.h"
#include "simulate/upgrade/world.h"

namespace berth {

struct UpgradePolicy {
  DurationSettings durations;
  UpgradeSettings scheduling;
  double margin = 0;    // A share that is added to each estimate without a spread.
  bool replan = false;  // Schedules again whenever a host comes back, and not only as the window opens.
};

// Any method but Berth's gets a plain schedule.
UpgradePolicy upgrade_policy(DurationMethod method, double slo);

struct UpgradeCounts {
  std::size_t scheduled = 0;
  std::size_t completed = 0;
  std::size_t run = 0;      // Begun, whether or not they ended in time.
  std::size_t covered = 0;  // Of those, within their estimate.
  std::size_t repairs = 0;  // Hosts that were still down when the window closed.
  std::size_t migrations = 0;
  Millis used_ms = 0;     // By visits, inside the window.
  Millis offered_ms = 0;  // The window, times the hosts that may be down.

  std::size_t cancelled() const { return scheduled - completed; }
  bool operator==(const UpgradeCounts&) const = default;
  UpgradeCounts& operator+=(const UpgradeCounts& other);
};

struct ReplayedWindow {
  // Each scheduled upgrade's host, release, start and estimate.
  struct Decision {
    HostId host;
    std::size_t release = 0;
    Millis visit_start = 0;
    Millis bound_ms = 0;

    bool operator==(const Decision&) const = default;
  };

  std::vector<Decision> decisions;
  UpgradeCounts counts;
};

struct UpgradeReplay {
  std::vector<ReplayedWindow> windows;
  UpgradeCounts while_releasing;  // Over the same windows for every policy.
  UpgradeCounts in_all;
  std::optional<std::size_t> windows_needed;  // Absent if the world's windows ran out.
};

UpgradeReplay replay_upgrades(const UpgradeWorld& world, const UpgradePolicy& policy);

}  // namespace berth
