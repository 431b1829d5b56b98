#pragma once

#include <string>

#include "app/live_cluster.h"
#include "store/lease.h"

namespace berth {

// Lets VMs onto a host that Berth closed. Returns false if it was not closed. Throws Blocked for one
// that someone else closed, and while a plan is being carried out.
bool open_host(LiveCluster& live, const std::string& host);
// The same, for a caller that holds the lease. `reason` is for the history.
bool open_host(LiveCluster& live, Lease& lease, const std::string& host, const std::string& reason);

}  // namespace berth
