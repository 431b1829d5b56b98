// What Berth remembers of a cluster that its platform does not.
#pragma once

#include <string>
#include <vector>

#include "fleet/snapshot.h"
#include "store/database.h"

namespace berth {

// Marks the hosts that Berth closed or switched off, sets when each VM last moved, and keeps VMs off
// hosts that lately refused them. It goes by the snapshot's `cluster` and `created`.
void recollect(Database& records, Snapshot& snapshot);

}  // namespace berth
