// All that was read of a cloud, and the snapshot that it amounts to.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "fleet/snapshot.h"
#include "platforms/openstack/aggregates.h"
#include "platforms/openstack/placement.h"
#include "platforms/openstack/server_groups.h"
#include "platforms/openstack/server_list.h"
#include "platforms/openstack/services.h"

namespace berth::openstack {

struct CloudState {
  std::vector<Service> computes;
  Hypervisors hypervisors;
  std::map<std::string, Offer> offers;
  std::map<std::string, Membership> memberships;
  ServerList servers;
  std::vector<ServerGroup> groups;
};

// Whether these, of one compute service, make it a host for VMs. Bare metal does not.
bool is_vm_host(const std::vector<Hypervisor>& hypervisors);

// Throws a RemoteError that names `source` if the parts show that one of them is incomplete.
Snapshot snapshot_of(const CloudState& cloud, const std::string& source, std::vector<std::string>& warnings);

}  // namespace berth::openstack
