#pragma once

#include "control/cluster.h"
#include "decide/explain/findings.h"
#include "decide/plan/settings.h"
#include "fleet/snapshot.h"

namespace berth {

struct SnapshotOrigin {
  bool is_live = false;
  bool lacks_power = false;  // It is live, and nothing can switch its hosts.
};

// `plan_cluster`, with warnings about what the planner does not weigh: unconfirmed VMs, degraded hosts,
// and hosts that will stay on because nothing can switch them.
ExplainedPlan advised_plan(const Snapshot& snapshot, const PlanSettings& settings, SnapshotOrigin origin);
// `live` is null for a snapshot from a file.
ExplainedPlan advised_plan(const Snapshot& snapshot, const PlanSettings& settings, const Cluster* live);

}  // namespace berth
