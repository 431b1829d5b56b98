#pragma once

#include "decide/rebalance/evacuation.h"

namespace berth {

// Empties whole hosts onto other occupied ones, those with the fewest VMs first.
Plan empty_cheapest_hosts(Fleet& fleet, std::size_t max_moves, const TargetChooser& choose);

}  // namespace berth
