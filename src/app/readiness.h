#pragma once

#include <vector>

#include "control/cluster.h"
#include "decide/plan/settings.h"

namespace berth {

// Which hosts are past their limits, which VMs cannot move and why, and which hosts could be drained.
std::vector<Diagnosis> diagnose_readiness(const Snapshot& snapshot, const PlanSettings& settings);

}  // namespace berth
