// The lives of a cluster's VMs, as Berth's looks have shown them. A life is a stint: it ends when the VM
// gives up its room or changes its size.
#pragma once

#include <string>
#include <vector>

#include "app/export/stints.h"

namespace berth::serve {

struct Lives {
  Period record;              // Of VMs that began before it, only those that survived are known.
  std::vector<Stint> stints;  // In order of their beginnings.
};

// It is bounded in any cluster. None begins or ends after `now`.
Lives read_lives(Database& records, const std::string& cluster, const Snapshot& snapshot, Millis now);

}  // namespace berth::serve
