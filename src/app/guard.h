// One round of `berth guard`: it notes where the opted-in VMs are, restarts those whose host is
// confirmed to be off, and takes the checkpoints that are due.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/live_cluster.h"

namespace berth {

struct GuardReport {
  std::vector<std::string> done;
  std::vector<std::string> problems;  // What was not done, or could not be if it were needed.
};

// Throws a RemoteError if the cluster cannot be read, and an InputError if it has nothing to guard.
GuardReport guard_cluster(const LiveCluster& live, const std::function<Millis()>& clock);

}  // namespace berth
