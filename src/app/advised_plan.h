#pragma once

#include "control/cluster.h"
#include "decide/explain/findings.h"
#include "decide/plan/settings.h"
#include "fleet/snapshot.h"

namespace berth {

// `plan_cluster`, with warnings about what the planner does not weigh: unconfirmed VMs, degraded hosts,
// and hosts that will stay on because nothing can switch them.
// `live` is null for a snapshot from a file.
ExplainedPlan advised_plan(const Snapshot& snapshot, const PlanSettings& settings, const Cluster* live);

}  // namespace berth
