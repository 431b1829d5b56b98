#pragma once

#include <string>
#include <vector>

#include "control/cluster.h"

namespace berth {

// Sets running VMs' cpu use to its mean over the window that ends when the snapshot was made, so that
// one instant moves nothing. It also fills in memory use that the platform did not give.
void use_recent_load(LoadHistory& history, Millis window_ms, Snapshot& snapshot,
                     std::vector<std::string>& warnings);

}  // namespace berth
