// Joins what is known of VMs into stints: stretches in which a VM held room at one size.
#pragma once

#include <string>
#include <vector>

#include "app/export/period.h"
#include "control/cluster.h"
#include "store/sightings.h"

namespace berth {

// The VM was on this host from `time`, and is known to have stayed until `known_until` or the next fix.
struct HostFix {
  Millis time = 0;
  Millis known_until = 0;
  std::string host;
};

struct Stint {
  VmSpec spec;  // Its name is the VM's id on the platform.
  std::string tenant;
  Period life;                 // From -kNever where its start is unknown, and to kNever if it lasts.
  std::vector<HostFix> fixes;  // In time order.
  std::vector<Period> rests;   // In which it was stopped, while its platform kept its room.
  VmId present;                // In the snapshot, unless it has been deleted.
  bool whole_life = true;      // Or else the VM also existed at other times, stopped or at another size.
};

// Treats a VM that snapshots wrongly left out for a while as having stayed. Returns when each was missed.
std::vector<Period> bridge_lapses(Sightings& sightings);

// In order of id, then of time. The sightings include the snapshot.
std::vector<Stint> join_stints(const Snapshot& snapshot, const Sightings& sightings,
                               const Deletions& deletions);

}  // namespace berth
