// One of Nova's servers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fleet/snapshot.h"
#include "platforms/openstack/flavor.h"

namespace berth::openstack {

struct Server {
  std::string id;
  std::string name;
  std::string project;
  std::string host;  // Empty before it is scheduled, and once it is shelved and offloaded.
  std::string state;
  std::string task;  // Empty when idle.
  bool deleted = false;
  bool locked = false;
  bool powered = false;
  // Empty if it may be in any zone. Absent where Nova is too old to tell.
  std::optional<std::string> pinned_zone;
  Millis created = 0;
  Flavor flavor;
  std::vector<std::string> labels;

  bool migrating() const { return task == "migrating"; }
  // Why it cannot be live-migrated now. Empty if it can, or is only stopped.
  std::string obstacle() const;
};

// Throws InputError, also for the partial record that stands for a server in a cell that is down.
Server read_server(const JsonValue& entry);

// `tags` are those that its host must have.
SnapshotVm snapshot_vm(const Server& server, HostId host, std::vector<std::string> tags);

}  // namespace berth::openstack
