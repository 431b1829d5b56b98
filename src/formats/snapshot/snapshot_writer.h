#pragma once

#include <string>

#include "fleet/snapshot.h"

namespace berth {

// What read_snapshot reads, with a line for each host, VM and rule. Defaults and unknowns are left out.
std::string snapshot_json(const Snapshot& snapshot);

// On one line. It takes only the names of its members from the snapshot.
std::string rule_json(const Rule& entry, const Snapshot& snapshot);

}  // namespace berth
