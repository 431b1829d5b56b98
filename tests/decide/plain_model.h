// The contract's rules of safety, recomputed from a snapshot in the plainest way, as a yardstick
// that shares no code with the planner.
#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "decide/plan/settings.h"
#include "fleet/plan.h"
#include "fleet/snapshot.h"

namespace berth {

struct PlainModel {
  Resources held_on(HostId host) const {
    Resources held;
    for (const SnapshotVm& vm : state.vms)
      held += vm.host == host && vm.spec.active() ? vm.spec.size : Resources{};
    return held;
  }

  MilliCpus use_on(HostId host) const {
    MilliCpus use = 0;
    for (const SnapshotVm& vm : state.vms)
      use += vm.host == host && vm.spec.active() ? vm.cpu_used.value_or(0) : 0;
    return use;
  }

  bool hot(HostId host) const { return 100 * use_on(host) > 85 * state.hosts[host].spec.size.cpus; }
  bool drained(HostId host) const { return std::ranges::count(settings.drain, host) > 0; }

  std::int64_t breach(const Rule& rule) const {
    std::map<std::string, std::int64_t> crowds;
    std::int64_t count = 0;
    for (const VmId vm : rule.vms) {
      const HostId host = state.vms[vm].host;
      const HostSpec& spec = state.hosts[host].spec;
      const std::int64_t crowd = ++crowds[rule.level == RuleLevel::kRack ? spec.rack : spec.name];
      if (rule.type == RuleType::kOnHosts ? std::ranges::count(rule.hosts, host) == 0 : crowd > rule.max)
        ++count;
    }
    return rule.type == RuleType::kTogether ? std::ssize(crowds) - 1 : count;
  }

  // Makes the move, and says whether it was safe.
  bool move(VmId id, HostId to) {
    SnapshotVm& vm = state.vms[id];
    const SnapshotHost& host = state.hosts[to];
    std::vector<std::int64_t> before;
    for (const Rule& rule : state.rules) before.push_back(breach(rule));
    const HostId from = std::exchange(vm.host, to);
    for (std::size_t index = 0; index < before.size(); ++index) {
      const Rule& rule = state.rules[index];
      if (!rule.soft && rule.type != RuleType::kTogether && breach(rule) > before[index]) return false;
    }
    return from != to && vm.spec.migratable && vm.spec.active() && host.state == HostState::kOn &&
           !drained(to) && (!vm.spec.needs || std::ranges::includes(host.spec.tags, vm.spec.needs->tags)) &&
           vm.spec.size.cpus <= host.spec.size.cpus && host.spec.allocatable().covers(held_on(to)) &&
           (vm.cpu_used.value_or(0) == 0 || use_on(to) <= host.spec.size.cpus);
  }

  bool take(const Action& action) {
    if (action.type == ActionType::kMigrate)
      return state.vms[action.vm].host == action.from && move(action.vm, action.host);
    SnapshotHost& host = state.hosts[action.host];
    if (action.type == ActionType::kPowerOn)
      return std::exchange(host.state, HostState::kOn) == HostState::kOff;
    if (action.type == ActionType::kClose)
      return std::exchange(host.state, HostState::kMaintenance) == HostState::kOn;
    return std::exchange(host.state, HostState::kOff) == HostState::kOn && !host.spec.keep_on &&
           held_on(action.host) == Resources{};
  }

  std::set<std::string> blockers() const {
    std::set<std::string> subjects;
    for (const SnapshotVm& vm : state.vms) {
      if (vm.spec.active() && drained(vm.host)) subjects.insert(vm.spec.name);
    }
    for (const HostId host : state.hosts.ids()) {
      const HostSpec& spec = state.hosts[host].spec;
      if (hot(host) || held_on(host).memory > spec.allocatable().memory) subjects.insert(spec.name);
    }
    for (const Rule& rule : state.rules) {
      if (!rule.soft && breach(rule) > 0) subjects.insert(rule.name);
    }
    return subjects;
  }

  std::vector<HostId> placement() const {
    std::vector<HostId> hosts;
    for (const SnapshotVm& vm : state.vms) hosts.push_back(vm.host);
    return hosts;
  }

  // The fewest safe moves that leave no blocker, by breadth-first search. Waking a host is free.
  std::optional<std::size_t> fewest_moves() const {
    PlainModel model = *this;
    for (SnapshotHost& host : model.state.hosts)
      host.state = host.state == HostState::kOff ? HostState::kOn : host.state;
    std::map<std::vector<HostId>, std::size_t> depths{{placement(), 0}};
    for (std::deque open{placement()}; !open.empty(); open.pop_front()) {
      const std::vector<HostId>& here = open.front();
      for (const VmId vm : state.vms.ids()) model.state.vms[vm].host = here[vm.index()];
      if (model.blockers().empty()) return depths[here];
      for (const VmId vm : state.vms.ids()) {
        for (const HostId host : state.hosts.ids()) {
          if (model.move(vm, host) && depths.try_emplace(model.placement(), depths[here] + 1).second)
            open.push_back(model.placement());
          model.state.vms[vm].host = here[vm.index()];
        }
      }
    }
    return std::nullopt;
  }

  Snapshot state;
  PlanSettings settings;
};

}  // namespace berth
