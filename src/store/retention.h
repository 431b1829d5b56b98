#pragma once

#include <string>

#include "base/units.h"
#include "store/database.h"

namespace berth {

// Drops the cluster's sightings, plans and lone actions that ended before that time. It keeps an unfinished
// plan, the latest number of each kind, and all of the upgrades, which are progress and training data.
void prune_history(Database& records, const std::string& cluster, Millis before);

}  // namespace berth
