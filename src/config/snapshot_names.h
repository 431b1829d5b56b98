// Finds the hosts and VMs that berth.toml names. They come and go, so a name that fails is a warning.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fleet/snapshot.h"
#include "formats/json/value.h"

namespace berth {

class SnapshotNames {
 public:
  SnapshotNames(const Snapshot& snapshot, std::vector<std::string>& warnings);

  // `place` is where the name is written.
  std::optional<HostId> host(const std::string& id, const JsonValue& place) const;
  // The VM with this id, or else every VM with this name, since to leave one out would loosen a rule.
  std::vector<VmId> vms(const std::string& id_or_name, const JsonValue& place) const;

  void warn(const JsonValue& place, const std::string& text) const;

 private:
  std::map<std::string, HostId> hosts_;
  std::map<std::string, VmId> vms_by_id_;
  std::map<std::string, std::vector<VmId>> vms_by_name_;
  std::vector<std::string>& warnings_;
};

}  // namespace berth
