// Verifies a whole plan against a fleet, knowing nothing of how the plan was found.
#pragma once

#include <optional>
#include <string>

#include "fleet/fleet.h"
#include "fleet/plan.h"

namespace berth {

// The first fault, or nothing if the plan is sound: each action has a reason, is safe in its turn and
// waits for what it relies on; and in the end no hard rule is more broken than it was, and no host
// has gained load beyond `hot_cpu`, unless from a failing host. The fleet is left as it was.
std::optional<std::string> plan_fault(Fleet& fleet, const Plan& plan, double hot_cpu = 1);

}  // namespace berth
