// Builds snapshots by name, and reads plans back as short lines.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "decide/explain/questions.h"
#include "support/small_fleet.h"

namespace berth {

using Names = std::vector<std::string>;

struct Cluster {
  // Each of 16 cpus, overcommitted four times, and 64 GiB.
  explicit Cluster(const Names& hosts) {
    for (const std::string& name : hosts)
      snapshot.hosts.add({{.name = name, .size = size_of(16, 64), .cpu_overcommit = 4}});
  }

  template <typename Items>
  static auto id_of(const Items& items, const std::string& name) {
    const auto found = std::ranges::find(items, name, [](const auto& item) { return item.spec.name; });
    return decltype(*items.ids().begin())(found - items.begin());
  }
  HostId host_id(const std::string& name) const { return id_of(snapshot.hosts, name); }
  VmId vm_id(const std::string& name) const { return id_of(snapshot.vms, name); }
  SnapshotHost& host(const std::string& name) { return snapshot.hosts.at(host_id(name).index()); }

  SnapshotVm& vm(const std::string& name, const std::string& on, double gib, double cpus = 2,
                 double used = 0.2) {
    return snapshot.vms[snapshot.vms.add({.spec = {.name = name, .size = size_of(cpus, gib)},
                                          .host = host_id(on),
                                          .cpu_used = from_cpus(used)})];
  }
  void vms(int count, const std::string& on, double gib) {
    for (int index = 0; index < count; ++index) vm(on + std::to_string(index), on, gib);
  }

  Rule& rule(RuleType type, const Names& vms, const Names& hosts = {}) {
    Rule made{.name = "rule-" + std::to_string(snapshot.rules.size() + 1), .type = type};
    for (const std::string& name : vms) made.vms.push_back(vm_id(name));
    for (const std::string& name : hosts) made.hosts.push_back(host_id(name));
    std::ranges::sort(made.vms);
    std::ranges::sort(made.hosts);
    return snapshot.rules.emplace_back(made);
  }

  void drain(const std::string& name) { settings.drain.push_back(host_id(name)); }

  // Adds too many failed hosts for the exhaustive search, so that the staged one must do the work.
  void crowd() {
    for (int index = 0; index < 16; ++index) {
      snapshot.hosts.add(
          {{.name = "far" + std::to_string(index), .size = size_of(1, 1)}, HostState::kFailed});
    }
  }

  ExplainedPlan plan() const { return plan_cluster(snapshot, settings); }

  // "web>b" for a move, and "+c", "-c" and "!c" for waking, powering off and closing.
  Names steps(const ExplainedPlan& explained) const {
    Names lines;
    for (const Action& action : explained.plan.actions) {
      const std::string sign(1, std::string_view(">+-!")[static_cast<std::size_t>(action.type)]);
      lines.push_back((action.vm ? snapshot.vms[action.vm].spec.name : "") + sign +
                      snapshot.hosts[action.host].spec.name);
    }
    return lines;
  }
  Names steps() const { return steps(plan()); }

  Snapshot snapshot;
  PlanSettings settings{.spare_hosts = 0};
};

inline std::shared_ptr<const VmNeeds> needing(VmNeeds needs) {
  return std::make_shared<const VmNeeds>(std::move(needs));
}

inline std::size_t moves_in(const ExplainedPlan& explained) {
  return std::ranges::count(explained.plan.actions, ActionType::kMigrate, &Action::type);
}

}  // namespace berth
