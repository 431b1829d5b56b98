#pragma once

#include "decide/explain/findings.h"
#include "decide/plan/settings.h"
#include "fleet/snapshot.h"

namespace berth {

// `plan_cluster`, with warnings about what the planner does not weigh: unconfirmed VMs, degraded hosts,
// and hosts that will stay on because nothing can switch them.
ExplainedPlan advised_plan(const Snapshot& snapshot, const PlanSettings& settings, bool can_switch_hosts);

}  // namespace berth
