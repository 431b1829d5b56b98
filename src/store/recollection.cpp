#include "store/recollection.h"

#include <algorithm>
#include <map>
#include <set>

#include "store/host_marks.h"

namespace berth {
namespace {

// A refusal may have had a passing cause, such as a full host.
constexpr Millis kRefusalMemory = kDay;

void recollect_hosts(Database& records, Snapshot& snapshot) {
  const HostMarks marks(records, snapshot.cluster);
  const std::set<std::string> closed = marks.hosts_with(HostMark::kClosed);
  const std::set<std::string> off = marks.hosts_with(HostMark::kSwitchedOff);
  // One that has VMs was switched on again since, and has really failed.
  IdVector<HostId, bool> in_use(snapshot.hosts.size());
  for (const SnapshotVm& vm : snapshot.vms) in_use[vm.host] = in_use[vm.host] || vm.spec.active();
  for (const HostId id : snapshot.hosts.ids()) {
    SnapshotHost& host = snapshot.hosts[id];
    const bool was_switched_off = off.contains(host.spec.name) && !in_use[id];
    if (was_switched_off && host.state == HostState::kFailed) host.state = HostState::kOff;
    if (closed.contains(host.spec.name) && host.state == HostState::kOn) host.state = HostState::kMaintenance;
  }
}

}  // namespace

void recollect(Database& records, Snapshot& snapshot) {
  recollect_hosts(records, snapshot);
  std::map<std::string, Millis> moved;
  records.run(
      "SELECT vm, max(changed) FROM actions WHERE cluster = ? AND type = 'migrate' AND state = 'succeeded' "
      "GROUP BY vm",
      {snapshot.cluster}, [&](const Database::Row& row) { moved[row.text(0)] = row.integer(1); });
  for (SnapshotVm& vm : snapshot.vms) {
    if (const auto time = moved.find(vm.spec.name); time != moved.end())
      vm.spec.last_moved = std::max(vm.spec.last_moved, time->second);
  }
}

RefusedMoves refused_moves(Database& records, const Snapshot& snapshot) {
  std::map<std::string, std::set<std::string>> hosts_by_vm;
  records.run("SELECT vm, host FROM actions WHERE cluster = ? AND refused = 1 AND changed > ?",
              {snapshot.cluster, snapshot.created.value_or(0) - kRefusalMemory},
              [&](const Database::Row& row) { hosts_by_vm[row.text(0)].insert(row.text(1)); });
  RefusedMoves refused;
  for (const VmId vm : snapshot.vms.ids()) {
    const auto hosts = hosts_by_vm.find(snapshot.vms[vm].spec.name);
    if (hosts == hosts_by_vm.end()) continue;
    for (const HostId host : snapshot.hosts.ids()) {
      if (host != snapshot.vms[vm].host && hosts->second.contains(snapshot.hosts[host].spec.name))
        refused.emplace(vm, host);
    }
  }
  return refused;
}

}  // namespace berth
