// The servers of all projects that are on a host, kept up to date from Nova's list of changes.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "platforms/openstack/pages.h"
#include "platforms/openstack/server.h"

namespace berth::openstack {

// Of all projects.
Listing server_listing(HttpFields filters);

class ServerList {
 public:
  void read_all(Session& session);
  // Nova does not count new tags or metadata as a change. Returns whether any server is new.
  bool read_changes(Session& session);

  const std::map<std::string, Server>& by_id() const { return servers_; }

 private:
  bool merge(Session& session, HttpFields filters);
  bool merge_changes(Session& session, Millis since);

  std::map<std::string, Server> servers_;
  std::optional<Millis> read_at_;  // By Nova's clock, just before the last reading that was completed.
};

}  // namespace berth::openstack
