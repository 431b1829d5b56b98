// The nodes that must not be powered off, because Ceph or quorum needs them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "platforms/proxmox/resources.h"

namespace berth::proxmox {

struct Duties {
  std::set<std::string> ceph_nodes;  // Those that carry a daemon, or may.
  std::map<std::string, double> votes;
  std::string doubt;  // Why Ceph could not be asked, in which case every node may carry it.
};

Duties read_duties(Api& api, const Index& index);

// Ceph's nodes, the node that Berth talks to, and as many more as it takes for quorum to outlast the
// failure of any one of them.
std::set<std::string> nodes_to_keep_on(const Index& index, const Duties& duties);

bool means_no_ceph(const Rejection& rejection);

}  // namespace berth::proxmox
