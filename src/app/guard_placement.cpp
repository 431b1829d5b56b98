#include "app/guard_placement.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "base/phrases.h"
#include "fleet/fit.h"

namespace berth {
namespace {

template <typename IdType, typename Entry>
std::map<std::string, IdType> ids_by_name(const IdVector<IdType, Entry>& entries) {
  std::map<std::string, IdType> ids;
  for (const IdType id : entries.ids()) ids[entries[id].spec.name] = id;
  return ids;
}

template <typename Item>
void add_in_order(std::vector<Item>& items, const Item& item) {
  const auto place = std::ranges::lower_bound(items, item);
  if (place == items.end() || *place != item) items.insert(place, item);
}

// A platform lists some tags only while a VM asks for them.
void recall_tags(const Snapshot& earlier, const std::set<std::string>& wanted, Snapshot& now) {
  const auto earlier_hosts = ids_by_name(earlier.hosts);
  for (const std::string& tag : wanted) {
    const auto has_it = [&tag](const SnapshotHost& host) {
      return is_up(host.state) && std::ranges::binary_search(host.spec.tags, tag);
    };
    if (std::ranges::any_of(now.hosts, has_it)) continue;
    for (SnapshotHost& host : now.hosts) {
      const auto then = earlier_hosts.find(host.spec.name);
      if (then != earlier_hosts.end() && has_it(earlier.hosts[then->second]))
        add_in_order(host.spec.tags, tag);
    }
  }
}

void recall_rule(const Rule& rule, const Snapshot& earlier, Snapshot& now) {
  const auto vms = ids_by_name(now.vms);
  const auto hosts = ids_by_name(now.hosts);
  auto same = std::ranges::find_if(
      now.rules, [&rule](const Rule& other) { return other.name == rule.name && other.type == rule.type; });
  if (same == now.rules.end()) {
    Rule recalled{
        .name = rule.name, .type = rule.type, .level = rule.level, .max = rule.max, .soft = rule.soft};
    while (std::ranges::count(now.rules, recalled.name, &Rule::name) > 0) recalled.name += "-earlier";
    for (const HostId host : rule.hosts) {
      if (const auto found = hosts.find(earlier.hosts[host].spec.name); found != hosts.end())
        add_in_order(recalled.hosts, found->second);
    }
    same = now.rules.insert(now.rules.end(), std::move(recalled));
  }
  for (const VmId vm : rule.vms) {
    if (const auto found = vms.find(earlier.vms[vm].spec.name); found != vms.end())
      add_in_order(same->vms, found->second);
  }
}

}  // namespace

void recall_vms(const Snapshot& earlier, const std::map<std::string, std::string>& vms, Snapshot& now) {
  const auto hosts = ids_by_name(now.hosts);
  const auto present = ids_by_name(now.vms);
  std::set<VmId> recalled;
  std::set<std::string> tags;
  for (const VmId id : earlier.vms.ids()) {
    const SnapshotVm& vm = earlier.vms[id];
    if (!vms.contains(vm.spec.name)) continue;
    const auto host = hosts.find(vms.at(vm.spec.name));
    const auto copy = present.find(vm.spec.name);
    if (host == hosts.end()) continue;
    if (copy != present.end() && now.vms[copy->second].spec.active()) continue;
    SnapshotVm& entry = now.vms[copy == present.end() ? now.vms.add({}) : copy->second];
    entry = {.spec = vm.spec, .host = host->second};
    recalled.insert(id);
    if (!vm.spec.needs) continue;
    // Its cells were those of a host whose own are no longer known.
    VmNeeds needs = *vm.spec.needs;
    needs.topology.pinned_cells.clear();
    needs.topology.pinned_host = {};
    tags.insert(needs.tags.begin(), needs.tags.end());
    entry.spec.needs = std::make_shared<const VmNeeds>(std::move(needs));
  }
  recall_tags(earlier, tags, now);
  for (const Rule& rule : earlier.rules) {
    if (std::ranges::any_of(rule.vms, [&recalled](VmId vm) { return recalled.contains(vm); }))
      recall_rule(rule, earlier, now);
  }
}

RestartPlacement::RestartPlacement(const Snapshot& snapshot)
    : fleet_(snapshot), vms_(ids_by_name(snapshot.vms)), hosts_(ids_by_name(snapshot.hosts)) {
  // Otherwise a together rule would hold its members to the dead host.
  for (const VmId vm : fleet_.vms()) {
    if (!is_up(fleet_.state(fleet_.host_of(vm)))) trial_.move(vm, {});
  }
}

RestartPlacement::Choice RestartPlacement::choose(const std::string& vm) {
  if (!vms_.contains(vm)) return {.refusals = "its needs were never recorded"};
  const VmId id = vms_.at(vm);
  std::vector<std::tuple<std::int64_t, Mebibytes, std::string>> ranked;
  std::vector<std::string> refusals;
  for (const auto& [name, host] : hosts_) {
    if (!is_up(fleet_.state(host))) continue;
    const Misfit reason = group_elsewhere(fleet_, id, host) ? Misfit::kRule : misfit(fleet_, id, host);
    if (reason != Misfit::kNone) {
      refusals.push_back(fmt::format("{} {}", name, describe(reason)));
      continue;
    }
    std::int64_t soft_breaches = 0;
    for (const RuleId rule : fleet_.rules().of(id))
      soft_breaches += fleet_.rules().breach_change(rule, fleet_.host_of(id), host);
    ranked.emplace_back(soft_breaches, -fleet_.free(host).memory, name);
  }
  std::ranges::sort(ranked);
  Choice choice{.refusals = list_text(refusals)};
  for (const auto& [breaches, fullness, name] : ranked) choice.hosts.push_back(name);
  return choice;
}

void RestartPlacement::place(const std::string& vm, const std::string& host) {
  if (vms_.contains(vm) && hosts_.contains(host)) trial_.move(vms_.at(vm), hosts_.at(host));
}

void RestartPlacement::remove(const std::string& vm) {
  if (vms_.contains(vm)) trial_.move(vms_.at(vm), {});
}

}  // namespace berth
