#include "app/configured_inventory.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "app/recent_load.h"
#include "base/few_of.h"
#include "config/overrides.h"
#include "config/tag_rules.h"
#include "config/written_rules.h"
#include "formats/snapshot/parts.h"
#include "formats/snapshot/restraints.h"
#include "store/known_hosts.h"
#include "store/recollection.h"
#include "store/sightings.h"

namespace berth {
namespace {

// No plan could meet such a rule, and to drop it would set its VMs free.
void hold_vms_with_nowhere_to_go(Snapshot& snapshot) {
  const auto has_no_host = [](const Rule& rule) {
    return rule.type == RuleType::kOnHosts && rule.hosts.empty();
  };
  for (const Rule& rule : snapshot.rules) {
    if (!has_no_host(rule) || rule.soft) continue;
    for (const VmId vm : rule.vms)
      hold_in_place(snapshot.vms[vm].spec,
                    fmt::format("is bound by the rule {} to hosts that do not exist", rule.name));
  }
  std::erase_if(snapshot.rules, has_no_host);
}

// The platform, tags and berth.toml each name their rules unaware of the others.
void give_rules_distinct_names(std::vector<Rule>& rules) {
  std::set<std::string> taken;
  for (Rule& rule : rules) {
    const std::string wanted = rule.name;
    for (int number = 2; !taken.insert(rule.name).second; ++number)
      rule.name = fmt::format("{}-{}", wanted, number);
  }
}

// With no way to switch any host, `pack` still empties hosts, for the operator to switch off.
void limit_to_managed_power(const Power* power, Snapshot& snapshot, std::vector<std::string>& warnings) {
  const auto is_managed = [power](const SnapshotHost& host) { return power->manages(host.spec.name); };
  if (power != nullptr && std::ranges::none_of(snapshot.hosts, is_managed)) return;  // It only reads.
  std::vector<std::string> out_of_reach;
  for (SnapshotHost& host : snapshot.hosts) {
    if (power != nullptr && power->manages(host.spec.name)) continue;
    if (power != nullptr) host.spec.keep_on = true;
    if (host.state != HostState::kOff) continue;
    host.state = HostState::kFailed;
    out_of_reach.push_back(host.spec.name);
  }
  if (!out_of_reach.empty())
    warnings.push_back("hosts that are off, and that Berth cannot switch on, count as failed: " +
                       few_of(out_of_reach));
}

}  // namespace

Snapshot ConfiguredInventory::snapshot(Look look, std::vector<std::string>& warnings) {
  const Millis began = clock_();
  Snapshot snapshot = cluster_.inventory->snapshot(look, warnings);
  if (snapshot.hosts.empty())
    throw RemoteError(RemoteError::Kind::kBroken, config_.cluster, "the platform lists no hosts");
  snapshot.cluster = config_.cluster;
  snapshot.created = began;
  snapshot.memory_margin = config_.memory_margin.value_or(snapshot.memory_margin);
  try {
    recall_silent_hosts(*records_.database, snapshot);
  } catch (const InputError& error) {
    warnings.push_back(std::string("hosts' sizes are not being kept for when they are off: ") + error.what());
  }
  if (look == Look::kThorough && cluster_.load_history && config_.load_window_ms > 0)
    use_recent_load(*cluster_.load_history, config_.load_window_ms, snapshot, warnings);

  const SnapshotNames names(snapshot, warnings);
  if (config_.use_tags) apply_tags(snapshot, warnings);
  apply_overrides(config_.root(), names, snapshot);
  std::ranges::move(written_rules(config_.root(), names), std::back_inserter(snapshot.rules));
  recollect(*records_.database, snapshot);
  sensors_->complete(snapshot, look, *records_.database, warnings);
  if (look == Look::kThorough) try_to_record_sighting(*records_.database, snapshot, warnings);

  hold_vms_with_nowhere_to_go(snapshot);
  give_rules_distinct_names(snapshot.rules);
  for (SnapshotVm& vm : snapshot.vms) hold_if_moving(vm);
  limit_to_managed_power(cluster_.power.get(), snapshot, warnings);
  std::ranges::move(snapshot_oddities(snapshot), std::back_inserter(warnings));
  if (!records_.failure.empty())
    warnings.push_back("Berth has no state file, so 'apply' cannot run and 'export' has no history: " +
                       records_.failure);
  return snapshot;
}

std::vector<Diagnosis> ConfiguredInventory::diagnose() {
  std::vector<Diagnosis> found = cluster_.inventory->diagnose();
  std::ranges::move(sensors_->diagnose(*cluster_.inventory), std::back_inserter(found));
  return found;
}

}  // namespace berth
