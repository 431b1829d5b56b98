// Where a failed host's VMs could be started.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "fleet/fleet.h"
#include "fleet/snapshot.h"
#include "fleet/trial.h"

namespace berth {

// A dead host cannot say what its VMs need, or which rules they are in. This copies that from an
// earlier snapshot for each of `vms` that is not active in `now`, and puts it on the host given.
void recall_vms(const Snapshot& earlier, const std::map<std::string, std::string>& vms, Snapshot& now);

class RestartPlacement {
 public:
  struct Choice {
    std::vector<std::string> hosts;  // The best first.
    std::string refusals;            // Why the others will not do.
  };

  explicit RestartPlacement(const Snapshot& snapshot);

  Choice choose(const std::string& vm);
  // Counts it as running there.
  void place(const std::string& vm, const std::string& host);
  void remove(const std::string& vm);

 private:
  Fleet fleet_;
  Trial trial_{fleet_};
  std::map<std::string, VmId> vms_;
  std::map<std::string, HostId> hosts_;
};

}  // namespace berth
