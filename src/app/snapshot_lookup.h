// Finds what a user names in a snapshot. An InputError from here holds only the cause.
#pragma once

#include <optional>
#include <string>

#include "fleet/snapshot.h"

namespace berth {

HostId find_host(const Snapshot& snapshot, const std::string& id);

// By its id, or else by a display name that only one VM has.
VmId find_vm(const Snapshot& snapshot, const std::string& id_or_name);

// An index into the snapshot's rules.
std::size_t find_rule(const Snapshot& snapshot, const std::string& id);

// Among the running VMs; a tie goes to the one with more memory, then more cpus. Absent if none runs.
std::optional<Resources> commonest_size(const Snapshot& snapshot);

}  // namespace berth
