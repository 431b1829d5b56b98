#include "app/upgrade/diagnose_outages.h"

#include <fmt/core.h>

#include "app/snapshot_lookup.h"
#include "base/error.h"
#include "config/upgrade_config.h"

namespace berth {
namespace {

using Verdict = Diagnosis::Verdict;

constexpr std::size_t kMostTargets = 8;

// One empty name for a VM that stays where it is.
std::vector<std::string> targets_for(const Snapshot& snapshot, const SnapshotVm& vm, bool moves) {
  std::vector<std::string> targets;
  for (const HostId host : snapshot.hosts.ids()) {
    if (moves && host != vm.host && snapshot.hosts[host].state == HostState::kOn &&
        targets.size() < kMostTargets)
      targets.push_back(snapshot.hosts[host].spec.name);
  }
  if (targets.empty()) targets.emplace_back();
  return targets;
}

Diagnosis diagnose(Guests& guests, const Snapshot& snapshot, const SnapshotVm& vm, bool moves) {
  Diagnosis found{.verdict = Verdict::kWarning, .subject = "maintenance"};
  for (const std::string& target : targets_for(snapshot, vm, moves)) {
    try {
      guests.check(vm.spec.name, snapshot.hosts[vm.host].spec.name, target);
      return {Verdict::kGood, "maintenance",
              fmt::format("the platform has no objection to stopping {}{}", vm.spec.label(),
                          target.empty() ? "" : " and moving it to " + target)};
    } catch (const RemoteError& error) {
      found.finding =
          fmt::format("{} would keep its host from being upgraded: {}", vm.spec.label(), error.what());
      if (moves && error.kind() == RemoteError::Kind::kRefused) found.remedy = "try stop-and-start";
    }
  }
  return found;
}

}  // namespace

void diagnose_outages(const Config& config, const Cluster& cluster, const Snapshot& snapshot,
                      std::vector<Diagnosis>& findings) {
  const UpgradeConfig upgrade = read_upgrade_config(config);
  for (const auto& [name, setting] : upgrade.maintenance) {
    if (setting == VmMaintenance::kBlock || !cluster.guests) continue;
    try {
      const SnapshotVm& vm = snapshot.vms[find_vm(snapshot, name)];
      if (vm.spec.active())
        findings.push_back(diagnose(*cluster.guests, snapshot, vm, setting == VmMaintenance::kColdMigrate));
    } catch (const InputError& error) {
      findings.push_back(
          {Verdict::kWarning, "maintenance", fmt::format("a setting is ignored: {}", error.what())});
    }
  }
}

}  // namespace berth
