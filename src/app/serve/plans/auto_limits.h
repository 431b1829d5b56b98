// What keeps the service from acting by itself too much, or against a fault.
#pragma once

#include <set>
#include <span>
#include <string>

#include "app/live_cluster.h"
#include "config/loop_settings.h"
#include "store/proposals.h"

namespace berth::serve {

struct AutoAllowance {
  std::size_t moves = 0;
  std::string refusal;  // Why the service may approve nothing now. Empty if it may.
};

// The VMs and hosts of the plans that people have lately turned down or stopped.
struct Dismissals {
  std::set<std::string> vms;
  std::set<std::string> hosts;
};
Dismissals recent_dismissals(Database& records, const std::string& cluster, Millis now);

// Whether `berth apply` has left actions waiting, which a new plan would give up.
bool would_displace_a_persons_plan(const LiveCluster& live, Millis now);

// `recent` are the cluster's latest proposals, the newest first.
AutoAllowance auto_allowance(const LiveCluster& live, std::span<const PlanProposal> recent,
                             const LoopSettings& settings, Millis now);

}  // namespace berth::serve
