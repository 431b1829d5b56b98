// What Berth remembers of a cluster that its platform does not.
#pragma once

#include "decide/plan/settings.h"
#include "fleet/snapshot.h"
#include "store/database.h"

namespace berth {

// Both go by the snapshot's `cluster` and `created`.

// Marks the hosts that Berth closed or switched off, and sets when each VM last moved.
void recollect(Database& records, Snapshot& snapshot);

// For the settings of each plan that is made for the cluster.
RefusedMoves refused_moves(Database& records, const Snapshot& snapshot);

}  // namespace berth
