// The [[rules]] of berth.toml.
#pragma once

#include "config/snapshot_names.h"

namespace berth {

// Throws an InputError for what would be wrong in any cluster.
void check_written_rules(const JsonValue& root);

// Each has the members that exist, so an on_hosts rule may be left with no host.
std::vector<Rule> written_rules(const JsonValue& root, const SnapshotNames& names);

}  // namespace berth
