#pragma once

#include <vector>

#include "control/cluster.h"
#include "decide/plan/settings.h"

namespace berth {

// Which hosts are past their limits, which VMs cannot move and why, and which hosts could be drained.
// It adds to the platform's `findings`, and repeats none.
void diagnose_readiness(const Snapshot& snapshot, const PlanSettings& settings,
                        std::vector<Diagnosis>& findings);

}  // namespace berth
