#include "platforms/proxmox/placement_rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/few_of.h"

namespace berth::proxmox {
namespace {

// By node, the guests that HA would bring back to it.
using Refills = std::map<std::string, std::set<std::string>>;

template <typename Test>
std::vector<VmId> members_where(const Snapshot& snapshot, const HaRule& rule, const Test& test) {
  std::vector<VmId> vms;
  for (const VmId vm : snapshot.vms.ids()) {
    const std::string& name = snapshot.vms[vm].spec.name;
    if (rule.guests.contains(name) && test(name)) vms.push_back(vm);
  }
  return vms;
}

std::vector<VmId> members(const Snapshot& snapshot, const HaRule& rule) {
  return members_where(snapshot, rule, [](const std::string&) { return true; });
}

std::vector<HostId> highest(const Snapshot& snapshot, const HaRule& rule, std::vector<HostId> hosts) {
  if (hosts.empty()) return hosts;
  const auto priority = [&](HostId host) { return rule.priorities.at(snapshot.hosts[host].spec.name); };
  const double top = priority(std::ranges::max(hosts, {}, priority));
  std::erase_if(hosts, [&](HostId host) { return priority(host) < top; });
  return hosts;
}

void add_node_rules(const HaRule& rule, const HaStatus& status, Snapshot& snapshot, Refills& refills) {
  std::vector<HostId> listed;
  std::vector<HostId> usable;
  for (const HostId host : snapshot.hosts.ids()) {
    if (!rule.priorities.contains(snapshot.hosts[host].spec.name)) continue;
    listed.push_back(host);
    if (snapshot.hosts[host].state == HostState::kOn) usable.push_back(host);
  }
  const auto add = [&](const std::string& name, const std::vector<VmId>& vms,
                       const std::vector<HostId>& hosts, bool soft) {
    if (vms.empty() || hosts.empty()) return;
    snapshot.rules.push_back(
        {.name = name, .type = RuleType::kOnHosts, .vms = vms, .hosts = hosts, .soft = soft});
  };
  add(rule.name, members(snapshot, rule), listed, !rule.strict);

  // Failback undoes any move away from the best nodes that are usable, within seconds.
  const std::vector<HostId> best = highest(snapshot, rule, usable);
  const std::vector<VmId> returning = members_where(snapshot, rule, [&](const std::string& guest) {
    return rule.fails_back && status.services.at(guest).fails_back;
  });
  if (rule.strict && best == listed) return;
  add(rule.name + ":failback", returning, best, false);
  if (best.size() != 1) return;
  for (const VmId vm : returning)
    refills[snapshot.hosts[best.front()].spec.name].insert(snapshot.vms[vm].spec.name);
}

}  // namespace

void add_placement_rules(const std::vector<HaRule>& rules, const HaStatus& status, Snapshot& snapshot,
                         std::vector<std::string>& warnings) {
  Refills refills;
  for (const HaRule& rule : rules) {
    if (rule.kind == HaRule::Kind::kNodes) {
      add_node_rules(rule, status, snapshot, refills);
    } else if (std::vector<VmId> vms = members(snapshot, rule);
               rule.kind != HaRule::Kind::kUnknown && vms.size() > 1) {
      snapshot.rules.push_back(
          {.name = rule.name,
           .type = rule.kind == HaRule::Kind::kApart ? RuleType::kApart : RuleType::kTogether,
           .vms = std::move(vms)});
    }
  }
  for (const auto& [node, guests] : refills) {
    warnings.push_back(fmt::format(
        "HA failback would refill {0} with {1} after a drain; to drain it, first run `ha-manager crm-command "
        "node-maintenance enable {0}`",
        node, few_of({guests.begin(), guests.end()})));
  }
}

}  // namespace berth::proxmox
