#pragma once

#include <string>

#include "fleet/snapshot.h"

namespace berth {

// What read_snapshot reads, with a line for each host, VM and rule. Defaults and unknowns are left out.
std::string snapshot_json(const Snapshot& snapshot);

}  // namespace berth
