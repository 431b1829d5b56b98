// HA's rules as Berth's, so that no plan makes a move that HA would refuse or undo.
#pragma once

#include <string>
#include <vector>

#include "fleet/snapshot.h"
#include "platforms/proxmox/ha.h"

namespace berth::proxmox {

// The snapshot has its hosts and VMs already.
void add_placement_rules(const std::vector<HaRule>& rules, const HaStatus& status, Snapshot& snapshot,
                         std::vector<std::string>& warnings);

}  // namespace berth::proxmox
