#pragma once

#include "fleet/snapshot.h"
#include "store/database.h"

namespace berth {

// A host that is off cannot say what it is, and yet a plan must know whether waking it would help.
// This records each host that is up, and gives one that is down and has no tags its last size, tags and
// topology. It goes by the snapshot's `cluster`.
void recall_silent_hosts(Database& records, Snapshot& snapshot);

}  // namespace berth
