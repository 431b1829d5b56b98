// The scheduler's filters, as tags that servers require and hosts offer.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "platforms/openstack/aggregates.h"
#include "platforms/openstack/server.h"

namespace berth::openstack {

struct HostFacts {
  std::string zone;
  std::string hypervisor_type;
  std::set<std::string> traits;
  Membership aggregates;
};

// Ask it about every server first: hosts get tags for whatever those required. All lists are sorted.
class HostTags {
 public:
  explicit HostTags(const std::vector<HostFacts>& hosts);

  std::vector<std::string> require(const Server& server, const HostFacts& its_host);
  std::vector<std::string> offered_by(const HostFacts& host) const;

 private:
  std::set<std::string> zones_;
  std::set<std::string> hypervisor_types_;
  std::set<std::string> metadata_keys_;
  std::set<std::string> projects_with_hosts_;
  std::set<std::string> forbidden_traits_;
  std::set<std::pair<std::string, std::string>> specs_;
};

}  // namespace berth::openstack
