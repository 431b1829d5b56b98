// Judges an action against the fleet as it is, knowing nothing of how the action was chosen.
#pragma once

#include <optional>
#include <string>

#include "fleet/fleet.h"
#include "fleet/plan.h"

namespace berth {

// Why the action is unsafe or impossible now, or nothing if it may start.
std::optional<std::string> action_fault(const Fleet& fleet, const Action& action);

}  // namespace berth
