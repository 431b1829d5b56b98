#pragma once

#include <optional>
#include <string>

#include "app/live_cluster.h"
#include "control/run_record.h"
#include "store/lease.h"

namespace berth {

// Lets VMs onto a host that Berth closed. Returns false if it was not closed. Throws Blocked for one
// that someone else closed, and while a plan is being carried out.
bool open_host(LiveCluster& live, const std::string& host);
// The same, for a caller that holds the lease. `opening` names the host, and goes into the history.
bool open_host(LiveCluster& live, Lease& lease, const LoneAction& opening);

// Keeps new VMs off a host, and leaves any unfinished plan as it is. Returns what is worth knowing about
// the closing, or nothing if the host was not open.
std::optional<std::string> close_host(LiveCluster& live, const std::string& host);

}  // namespace berth
