// The cluster as it has just been seen, against which named actions are judged.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "fleet/fleet.h"
#include "fleet/named_action.h"
#include "fleet/snapshot.h"
#include "predict/migration.h"

namespace berth {

class FreshView {
 public:
  explicit FreshView(Snapshot snapshot);

  const Snapshot& snapshot() const { return snapshot_; }
  // Absent for a host that the cluster no longer lists.
  std::optional<HostState> state_of(const std::string& host) const;
  // Empty unless people know the VM by another name than its id.
  std::string display_name(const std::string& vm) const;
  bool needs_approval(const NamedAction& action) const;
  // Whether it is a move whose VM is at rest on the target, as when the platform took it along with another,
  // or the closing of a host that is closed.
  bool is_done(const NamedAction& action) const;

  // The hosts whose CPU use is known.
  std::set<std::string> measured_hosts() const;
  // Whether it is a move to a host none of whose VMs has a CPU reading, or where those without one might
  // leave no CPU for it. The `excused` VMs need no reading.
  bool is_blind(const NamedAction& action, const std::set<std::string>& excused) const;

  // Why the action is not safe now, beside those that are expected.
  std::optional<std::string> fault(const NamedAction& action, std::size_t spare_hosts);
  // Counts an action that is under way, which the snapshot may not show yet.
  void expect(const NamedAction& action);

  // Why the actions are not safe as a whole. If they are, each gains the `after` that it now needs.
  std::optional<std::string> check_plan(std::span<NamedAction> actions, const MigrationSettings& copying);

 private:
  std::optional<std::string> resolve(const NamedAction& named, Action& action) const;
  std::optional<std::string> heat_fault(const Action& action) const;
  std::optional<std::string> spare_fault(HostId host, std::size_t spare_hosts);

  Snapshot snapshot_;
  Fleet fleet_;
  std::map<std::string, HostId> hosts_;
  std::map<std::string, VmId> vms_;
};

}  // namespace berth
