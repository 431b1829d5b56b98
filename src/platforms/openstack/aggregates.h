// Host aggregates, and how Nova's scheduler holds a flavour against their metadata.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "platforms/openstack/session.h"

namespace berth::openstack {

// What a host has from all the aggregates that it is in.
struct Membership {
  std::set<std::string> names;
  std::map<std::string, std::set<std::string>> metadata;

  // `requirement` is a value, or begins with one of the scheduler's operators, as in ">= 4".
  bool meets(const std::string& key, const std::string& requirement) const;
  // The projects that the host is kept for. Empty if it is for all.
  std::set<std::string> projects() const;
};

// By host.
std::map<std::string, Membership> read_memberships(Session& session);

}  // namespace berth::openstack
