// Fits a campaign's upgrades into its windows.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "decide/upgrade/campaign.h"
#include "fleet/snapshot.h"
#include "fleet/trial.h"

namespace berth {

// A VM that is down for a visit.
struct VmOutage {
  VmId vm;
  HostId target;  // For a cold migration. None if it starts again where it is.
  Millis downtime_ms = 0;
};

// One host's turn: close it, drain it, upgrade it, reboot it, check it and reopen it.
struct Visit {
  HostId host;
  std::size_t window = 0;             // Indexes the campaign's windows.
  std::vector<std::size_t> upgrades;  // Indexes the campaign's, in the order to run them.
  std::vector<Change> drain;          // Live migrations and the waking of their targets, in a safe order.
  std::vector<VmId> awaited;          // Expected to end by themselves within `exit_wait_ms`.
  std::vector<VmOutage> outages;
  bool asleep = false;  // It is powered on for the visit, and off after.
  bool reboots = false;
  bool canary = false;

  // As expected, one after another from `start`.
  Millis start = 0;
  Millis drain_ms = 0;  // Or the boot of a sleeping host.
  Millis work_ms = 0;
  Millis finish_ms = 0;  // The reboot, the checks and restarting VMs.
  // It ends by then with the target's chance, counting the errors of the visits that it waits for.
  Millis latest_end = 0;
  std::string reason;  // For its place in the order: "is empty".

  Millis end() const { return start + drain_ms + work_ms + finish_ms; }
  std::size_t migrations() const { return std::ranges::count_if(drain, &Change::is_move); }
};

struct UpgradeBlocker {
  std::string subject;  // A host's or a VM's id.
  std::string reason;
  std::string remedy;
};

struct UpgradeSchedule {
  std::vector<Visit> visits;  // In order of start.
  std::vector<UpgradeBlocker> blockers;
  std::vector<std::size_t> subsumed;  // Upgrades that another makes needless.
  std::vector<std::size_t> left;      // Those that are blocked, or for which the windows ran out.
  std::size_t hosts_unreached = 0;    // Hosts that nothing blocks, for which the windows ran out.
  std::vector<std::string> notes;
};

// Throws an InputError that names a cycle of prerequisites.
// To decide what to start now, pass only the present window, and take the visits that start at `now`.
UpgradeSchedule schedule_upgrades(const Snapshot& snapshot, const Campaign& campaign,
                                  const UpgradeSettings& settings);

}  // namespace berth
