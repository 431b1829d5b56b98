// The round-robin history of nodes and guests. Every node has a copy, also of those that are down.
// A row for a time without reports holds only that time.
#pragma once

#include <memory>
#include <optional>

#include "control/cluster.h"
#include "platforms/proxmox/resources.h"

namespace berth::proxmox {

struct NodeReport {
  bool fresh = false;
  std::optional<Mebibytes> zfs_cache;  // Absent before Proxmox VE 9.
};

NodeReport read_node_report(Api& api, const std::string& node);

struct LastSeen {
  Resources size;
  bool ran = false;
};

// For what is down, and so has no figures in the index. Absent if the last year has none either.
std::optional<LastSeen> last_seen_node(Api& api, const std::string& node);
std::optional<LastSeen> last_seen_guest(Api& api, const Guest& guest);

std::shared_ptr<LoadHistory> make_load_history(std::shared_ptr<Api> api);

}  // namespace berth::proxmox
