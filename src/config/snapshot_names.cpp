#include "config/snapshot_names.h"

#include <fmt/core.h>

#include "formats/text.h"

namespace berth {

SnapshotNames::SnapshotNames(const Snapshot& snapshot, std::vector<std::string>& warnings)
    : warnings_(warnings) {
  for (const HostId host : snapshot.hosts.ids()) hosts_.emplace(snapshot.hosts[host].spec.name, host);
  for (const VmId vm : snapshot.vms.ids()) {
    vms_by_id_.emplace(snapshot.vms[vm].spec.name, vm);
    vms_by_name_[snapshot.vms[vm].spec.display_name].push_back(vm);
  }
  vms_by_name_.erase("");
}

std::optional<HostId> SnapshotNames::host(const std::string& id, const JsonValue& place) const {
  if (const auto found = hosts_.find(id); found != hosts_.end()) return found->second;
  warn(place, "the cluster has no host " + in_quotes(id));
  return std::nullopt;
}

std::vector<VmId> SnapshotNames::vms(const std::string& id_or_name, const JsonValue& place) const {
  if (const auto found = vms_by_id_.find(id_or_name); found != vms_by_id_.end()) return {found->second};
  const auto named = vms_by_name_.find(id_or_name);
  if (named == vms_by_name_.end()) {
    warn(place, "the cluster has no VM " + in_quotes(id_or_name));
    return {};
  }
  if (named->second.size() > 1) {
    warn(place, fmt::format("{} VMs are named {}, and this holds for them all; give an id to mean one",
                            named->second.size(), in_quotes(id_or_name)));
  }
  return named->second;
}

void SnapshotNames::warn(const JsonValue& place, const std::string& text) const {
  warnings_.push_back(place.place() + ": " + text);
}

}  // namespace berth
