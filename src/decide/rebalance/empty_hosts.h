#pragma once

#include <vector>

#include "decide/rebalance/evacuation.h"

namespace berth {

// The hosts whose VMs could all move within the draft's cap, those with the fewest first.
std::vector<HostId> cheapest_to_empty(const Draft& draft);

// The VMs that hold room on the host. The largest are the hardest to place, so they choose first.
std::vector<VmId> largest_first(const Fleet& fleet, HostId host);

// Empties whole hosts onto other occupied ones, those with the fewest VMs first.
Plan empty_cheapest_hosts(Fleet& fleet, std::size_t max_moves, const TargetChooser& choose);

}  // namespace berth
