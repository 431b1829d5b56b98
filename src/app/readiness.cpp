#include "app/readiness.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/few_of.h"
#include "decide/explain/questions.h"
#include "fleet/fleet.h"

namespace berth {
namespace {

using Verdict = Diagnosis::Verdict;
using Findings = std::vector<Diagnosis>;

// Each takes a whole plan.
constexpr std::size_t kMostDrains = 32;

void check_hosts(const Snapshot& snapshot, const Fleet& fleet, Findings& findings) {
  std::vector<std::string> overfull;
  for (const HostId id : snapshot.hosts.ids()) {
    const SnapshotHost& host = snapshot.hosts[id];
    if (is_up(host.state) && !fleet.free(id).covers({})) overfull.push_back(host.spec.name);
    if (!host.degraded.empty()) {
      findings.push_back({Verdict::kWarning, host.spec.name, "is degraded: " + host.degraded,
                          "berth plan --drain " + host.spec.name});
    }
  }
  if (overfull.empty()) return;
  findings.push_back({Verdict::kWarning, "limits",
                      "VMs have more than the overcommit ratios allow on " + few_of(overfull),
                      "if that is meant, 'berth init --propose' gives ratios for [defaults]"});
}

std::string why_unmovable(const VmSpec& vm) {
  if (vm.migratable) return vm.automation == Automation::kForbidden ? "has the automation never" : "";
  return vm.needs && !vm.needs->obstacle.empty() ? vm.needs->obstacle : "is not migratable";
}

void check_vms(const Snapshot& snapshot, Findings& findings) {
  std::map<std::string, std::vector<std::string>> by_cause;
  for (const SnapshotVm& vm : snapshot.vms) {
    if (std::string cause = why_unmovable(vm.spec); vm.spec.active() && !cause.empty())
      by_cause[std::move(cause)].push_back(vm.spec.label());
  }
  if (by_cause.empty())
    findings.push_back({Verdict::kGood, "migration", "nothing is known to hold a running VM in place"});
  for (const Diagnosis& found : findings) {
    std::erase_if(by_cause, [&](const auto& group) {
      return group.second.size() == 1 && found.finding == group.second.front() + ' ' + group.first;
    });
  }
  for (const auto& [cause, vms] : by_cause) {
    findings.push_back(
        {Verdict::kWarning, "migration",
         fmt::format("{} cannot be moved: {} {}", few_of(vms), vms.size() == 1 ? "it" : "each", cause)});
  }
}

Diagnosis check_drain(const Snapshot& snapshot, const Fleet& fleet, HostId host, PlanSettings settings) {
  settings.drain = {host};
  settings.spare_hosts = 0;
  settings.max_moves = kNoCap;
  std::set<std::string> residents;
  for (const VmId vm : fleet.vms_on(host)) residents.insert(fleet.spec(vm).name);
  std::vector<Blocker> left = plan_cluster(snapshot, settings).blockers;
  std::erase_if(left, [&](const Blocker& blocker) { return !residents.contains(blocker.subject); });

  const std::string& name = fleet.spec(host).name;
  if (left.empty()) return {Verdict::kGood, name, "could be drained"};
  return {Verdict::kWarning, name,
          fmt::format("a drain would leave {}: {}", count_text(left.size(), "VM"), left.front().reason),
          fmt::format("'berth plan --drain {}' gives every reason and remedy", name)};
}

void check_drains(const Snapshot& snapshot, const Fleet& fleet, const PlanSettings& settings,
                  Findings& findings) {
  std::vector<HostId> hosts;
  for (const HostId host : fleet.hosts()) {
    if (is_up(fleet.state(host))) hosts.push_back(host);
  }
  if (hosts.size() > kMostDrains) {
    findings.push_back(
        {Verdict::kGood, "drains",
         fmt::format("trying only the {} hosts with the most VMs, of {}", kMostDrains, hosts.size())});
    std::ranges::stable_sort(hosts, std::greater(), [&](HostId host) { return fleet.vms_on(host).size(); });
    hosts.resize(kMostDrains);
  }
  for (const HostId host : hosts) findings.push_back(check_drain(snapshot, fleet, host, settings));
}

}  // namespace

void diagnose_readiness(const Snapshot& snapshot, const PlanSettings& settings, Findings& findings) {
  const Fleet fleet(snapshot);
  check_hosts(snapshot, fleet, findings);
  check_vms(snapshot, findings);
  check_drains(snapshot, fleet, settings, findings);
}

}  // namespace berth
