// Whether drained hosts are really empty. An operator may reboot them on the strength of it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "decide/explain/findings.h"
#include "fleet/snapshot.h"

namespace berth {

// One for each of the hosts that does not answer, since a platform may not list the VMs of such a host.
std::vector<Blocker> silent_drains(const Snapshot& snapshot, std::span<const HostId> drained);

// A sentence for each of the hosts that still runs VMs, or is not known to run none.
std::vector<std::string> unfinished_drains(const Snapshot& snapshot, std::span<const std::string> drained);

}  // namespace berth
