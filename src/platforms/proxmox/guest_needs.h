// What a guest asks of a node, and what keeps it from moving, judged from its configuration.
#pragma once

#include <map>
#include <set>
#include <string>

#include "platforms/proxmox/resources.h"

namespace berth::proxmox {

struct GuestNeeds {
  std::set<std::string> tags;
  std::string obstacle;                             // The first that was found.
  std::map<std::string, Mebibytes> copied_storage;  // What a move takes on each local storage of the target.
};

struct Surroundings {
  const Node& node;
  std::string cpu_model;
  bool replicated = false;
  Consent consent;
};

GuestNeeds read_needs(Api& api, const Guest& guest, const Surroundings& around);

struct Precheck {
  std::string obstacle;
  std::map<std::string, std::string> barred;  // By node, why the guest cannot go there.
};

// Proxmox's own verdict, which takes VM.Migrate. Absent where this release has none.
std::optional<Precheck> read_precheck(Api& api, const Guest& guest, const Consent& consent);

inline std::string storage_tag(const std::string& name, const Storage& storage) {
  return (storage.shared ? "storage:" : "local-storage:") + name;
}
inline std::string bridge_tag(const std::string& name) { return "bridge:" + name; }
inline std::string cpu_tag(const std::string& model) { return "cpu:" + model; }
inline std::string replica_tag(const std::string& guest) { return "replica:" + guest; }

}  // namespace berth::proxmox
