// Rules and automation from VMs' tags on the platform: Berth's own, and those of ProxLB.
#pragma once

#include <string>
#include <vector>

#include "fleet/snapshot.h"

namespace berth {

// A pin to hosts that do not exist becomes a rule with no host.
void apply_tags(Snapshot& snapshot, std::vector<std::string>& warnings);

}  // namespace berth
