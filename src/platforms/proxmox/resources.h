// The cluster's own index of its nodes, guests and storage. Places and locks are current, while
// states and figures are those that each node last reported, every ten seconds.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fleet/specs.h"
#include "fleet/use_book.h"
#include "platforms/proxmox/api.h"

namespace berth::proxmox {

struct Storage {
  bool shared = false;
  bool available = false;
  bool is_ceph = false;
  std::optional<Mebibytes> free;
};

struct Node {
  bool online = false;
  bool answered = false;  // It is the one behind the address in use.
  bool in_maintenance = false;
  std::optional<Resources> size;
  std::optional<Mebibytes> memory_with_cache;
  std::map<std::string, Storage> storage;
};

struct Guest {
  std::string id;
  std::string node;
  bool is_container = false;
  std::string name;
  std::string pool;
  std::vector<std::string> tags;
  std::string lock;
  std::optional<VmState> state;  // Absent, as is the size, if its node has not reported it.
  std::optional<Resources> size;
  VmUse use;

  std::string path() const;
  bool active() const { return state == VmState::kRunning || state == VmState::kPaused; }
};

struct Index {
  std::string cluster;  // Empty for a node on its own.
  std::map<std::string, Node> nodes;
  std::map<std::string, Guest> guests;
};

// From a node that has quorum. Throws a refusal if none has.
Index read_index(Api& api);

// Asks the guest's node for its state, size and lock at this moment. Its use becomes unknown.
void refresh(Api& api, Guest& guest);

// From a row that has cpus under `cpus_key`, and bytes under `memory_key`.
std::optional<Resources> size_at(const JsonValue& row, std::string_view cpus_key,
                                 std::string_view memory_key);
// From a guest's row in the index or in its history.
VmUse use_at(const JsonValue& row, bool is_container);

}  // namespace berth::proxmox
