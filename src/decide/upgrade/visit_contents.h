// Which of a host's upgrades one visit runs: those that are ready, have passed their canary, and fit.
#pragma once

#include <map>
#include <vector>

#include "decide/upgrade/backlog.h"
#include "decide/upgrade/budget.h"
#include "decide/upgrade/schedule.h"

namespace berth {

class VisitContents {
 public:
  VisitContents(const Snapshot& snapshot, const Campaign& campaign, const UpgradeSettings& settings,
                const Backlog& backlog);

  // From when the upgrade may run, as far as its release goes. kNever while a canary is under way.
  Millis released_at(std::size_t upgrade) const;
  // The least that a visit needs beside its drain, for one upgrade that has no prerequisite left.
  Millis least_ms(HostId host) const;
  // For starting the VMs that the visit stops.
  Millis restart_ms(const Visit& visit) const;

  // Adds upgrades to the visit, and them and its last steps to `budget`, which has reached the end of the
  // drain. False if none ends by `until`.
  bool fill(Visit& visit, TimeBudget& budget, Millis until) const;
  // Returns when the soak of the visit's canaries is over, if it has any.
  std::optional<Millis> start_canaries(Visit& visit);

 private:
  Millis finish_ms(const Visit& visit, bool reboots) const;
  bool is_ready(std::size_t upgrade, const Visit& visit) const;
  void take_ready(Visit& visit, TimeBudget& budget, Millis until) const;

  const Snapshot& snapshot_;
  const Campaign& campaign_;
  const UpgradeSettings& settings_;
  const Backlog& backlog_;
  IdVector<HostId, std::size_t> racks_;
  std::vector<std::size_t> release_of_;           // By upgrade.
  std::vector<std::optional<Millis>> soaked_at_;  // By release. Absent before its canary.
};

}  // namespace berth
