// The tables [defaults], [hosts.NAME] and [vms.NAME]. None lifts a restraint that the platform set.
#pragma once

#include "config/snapshot_names.h"

namespace berth {

// Throws an InputError for what would be wrong in any cluster.
void check_overrides(const JsonValue& root);

// Throws an InputError for what would leave a host no room.
void apply_overrides(const JsonValue& root, const SnapshotNames& names, Snapshot& snapshot);

}  // namespace berth
