// Server groups, as Berth's rules.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fleet/rule.h"
#include "platforms/openstack/session.h"

namespace berth::openstack {

struct ServerGroup {
  Rule rule;  // Without its VMs.
  std::string project;
  std::vector<std::string> members;
};

// Of all projects, if Nova takes the credential for an administrator's. Otherwise, silently, of its own.
std::vector<ServerGroup> read_server_groups(Session& session);

// Absent unless at least two of its members are among `vms`.
std::optional<Rule> rule_of(const ServerGroup& group, const std::map<std::string, VmId>& vms);

}  // namespace berth::openstack
