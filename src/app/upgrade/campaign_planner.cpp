#include "app/upgrade/campaign_planner.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>

#include "app/snapshot_lookup.h"
#include "app/upgrade/foresight.h"
#include "base/error.h"
#include "base/few_of.h"
#include "control/name_action.h"
#include "decide/plan/sequence.h"
#include "decide/upgrade/backlog.h"
#include "formats/near_names.h"
#include "formats/text.h"
#include "formats/upgrade/duration_tables.h"
#include "formats/upgrade/pending_upgrades.h"
#include "predict/duration/model.h"
#include "store/recollection.h"
#include "store/upgrade_journal.h"

namespace berth {
namespace {

constexpr Millis kHorizon = 3 * 365 * kDay;

template <typename Map, typename Key>
std::optional<typename Map::mapped_type> value_at(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? std::nullopt : std::optional(found->second);
}

// A misspelt host would silently escape the limit that names it.
void check_host_names(const UpgradeConfig& config, const Snapshot& snapshot) {
  std::set<std::string_view> hosts;
  for (const SnapshotHost& host : snapshot.hosts) hosts.insert(host.spec.name);
  const auto check = [&](const char* key, const std::string& host) {
    if (!hosts.contains(host)) throw InputError(key, in_quotes(host) + " is not a host of the cluster");
  };
  for (const std::string& host : config.voters.value_or(std::set<std::string>()))
    check("upgrade.quorum", host);
  for (const std::string& host : config.storage_hosts) check("upgrade.storage", host);
  for (const auto& [host, group] : config.groups) check("upgrade.groups", host);
  for (const auto& [host, model] : config.models) check("upgrade.models", host);
  if (!config.own_host.empty()) check("upgrade.own_host", config.own_host);
}

// Short names such as bic, bmc and nic are a letter apart, and no slips of each other.
bool is_slip_of(const std::string& name, const std::string& type) {
  constexpr std::size_t kShort = 3;
  if (lower_case(type) == lower_case(name)) return true;
  return is_near_miss(name, type) &&
         (std::max(name.size(), type.size()) > kShort || std::ranges::is_permutation(name, type));
}

// A misspelt prerequisite would count as met, and a misspelt type would lose its history.
void warn_of_near_types(const std::vector<PendingUpgrade>& pending, const UpgradeConfig& config,
                        const DurationModel& durations, std::vector<std::string>& warnings) {
  std::set<std::string> listed;
  std::set<std::string> named;
  for (const PendingUpgrade& row : pending) {
    listed.insert(row.type);
    for (const auto* names : {&row.prerequisites, &row.subsumes}) {
      if (*names) named.insert((*names)->begin(), (*names)->end());
    }
  }
  for (const auto& [name, type] : config.types) {
    named.insert(name);
    for (const auto* names : {&type.prerequisites, &type.subsumes})
      named.insert(names->begin(), names->end());
  }
  NameIndex types;
  for (const DurationSummary& past : durations.summaries()) {
    named.erase(past.type);
    types.add(past.type);
  }
  for (const std::string& type : listed) types.add(type);
  if (const auto warning = spelt_alike(types, "types")) warnings.push_back(*warning);
  for (const std::string& name : named) {
    if (listed.contains(name)) continue;
    const auto near = std::ranges::find_if(listed, [&](const std::string& type) {
      return !config.types.contains(type) && is_slip_of(name, type);
    });
    if (near != listed.end())
      warnings.push_back(
          fmt::format("no upgrade of type {} is pending; did you mean {}?", in_quotes(name), *near));
  }
}

// The extra hour of the night on which the clocks go back comes too rarely to count on.
Millis longest_of(const std::vector<Stretch>& windows, const TimeZone& zone) {
  Millis longest = windows.empty() ? kNever : 0;
  for (const Stretch& window : windows) {
    if (window.length() <= longest) continue;
    const Millis by_clock = zone.clock_at(window.end - 1) + 1 - zone.clock_at(window.begin);
    longest = std::max(longest, windows.size() > 1 ? std::min(window.length(), by_clock) : window.length());
  }
  return longest;
}

DurationModel learn_from(const UpgradeConfig& config, const LiveCluster* live, Millis now,
                         std::vector<std::string>& warnings) {
  DurationHistory history;
  if (!config.history.empty()) history = read_duration_history(config.history, warnings);
  if (live != nullptr) {
    for (const RecordedDuration& run : recorded_durations(*live->records, live->name))
      history.add(run.start, run.type, run.duration_ms, run.features);
  }
  return learn_durations(history, {.slo = config.settings.slo, .judge = false}, now);
}

}  // namespace

struct CampaignPlanner::Knowledge {
  using Key = std::tuple<std::string, std::string, std::string>;

  UpgradeConfig config;
  std::vector<PendingUpgrade> pending;
  std::map<Key, std::size_t> rows;
  DurationModel durations;
  Millis learned_at = 0;
  std::map<std::string, SurvivalCurve> lifetimes;
  LoadOutlook load;
  std::shared_ptr<Database> records;
  std::function<bool(const std::string&)> can_wake = [](const std::string&) { return true; };

  NamedFeatures features(const SnapshotHost& host, const PendingUpgrade* row, const Upgrade& upgrade) const;
  Upgrade upgrade_of(const PendingUpgrade& row, const Snapshot& snapshot, HostId host,
                     const CampaignProgress& progress) const;
  CampaignHost role_of(const HostSpec& host, const CampaignProgress& progress) const;
  IdVector<VmId, CampaignVm> vms_of(const Snapshot& snapshot, Millis now) const;
  void refuse_overlong(const Snapshot& snapshot, const Campaign& campaign, Millis longest_ms) const;
};

NamedFeatures CampaignPlanner::Knowledge::features(const SnapshotHost& host, const PendingUpgrade* row,
                                                   const Upgrade& upgrade) const {
  NamedFeatures features = row != nullptr ? row->features : NamedFeatures();
  const auto add = [&features](const char* name, const std::string& value) {
    if (!value.empty() && std::ranges::count(features, name, &NamedFeatures::value_type::first) == 0)
      features.emplace_back(name, value);
  };
  add(kVersionFeature, upgrade.version);
  add(kHostFeature, host.spec.name);
  add(kRackFeature, host.spec.rack);
  add(kModelFeature, value_at(config.models, host.spec.name).value_or(""));
  if (upgrade.last_run) add("days_since_last", std::to_string((learned_at - *upgrade.last_run) / kDay));
  return features;
}

Upgrade CampaignPlanner::Knowledge::upgrade_of(const PendingUpgrade& row, const Snapshot& snapshot,
                                               HostId host, const CampaignProgress& progress) const {
  const UpgradeType type = value_at(config.types, row.type).value_or(UpgradeType());
  Upgrade upgrade{
      .host = host,
      .type = row.type,
      .version = row.version,
      .priority = row.priority.value_or(type.priority),
      .prerequisites = row.prerequisites.value_or(type.prerequisites),
      .subsumes = row.subsumes.value_or(type.subsumes),
      .deadline = row.deadline,
      .last_run = std::max(row.last_run, value_at(progress.last_runs, std::pair(row.host, row.type))),
      .reboot = row.reboot.value_or(type.reboot)};
  upgrade.duration = durations.estimate(row.type, features(snapshot.hosts[host], &row, upgrade),
                                        type.worst_case_ms.value_or(config.worst_case_ms));
  return upgrade;
}

CampaignHost CampaignPlanner::Knowledge::role_of(const HostSpec& host,
                                                 const CampaignProgress& progress) const {
  return {.model = value_at(config.models, host.name).value_or(""),
          .group = value_at(config.groups, host.name).value_or(host.rack),
          .votes = config.voters && config.voters->contains(host.name),
          .storage = config.storage_hosts.contains(host.name) || (host.keep_on && !config.storage_listed),
          .runs_berth = host.name == config.own_host,
          .in_repair = progress.in_repair.contains(host.name),
          .busy_until = value_at(progress.busy_until, host.name)};
}

IdVector<VmId, CampaignVm> CampaignPlanner::Knowledge::vms_of(const Snapshot& snapshot, Millis now) const {
  IdVector<VmId, CampaignVm> vms;
  if (lifetimes.empty() && config.maintenance.empty()) return vms;
  for (const SnapshotVm& vm : snapshot.vms) {
    CampaignVm& entry = vms.emplace_back();
    entry.maintenance = value_at(config.maintenance, vm.spec.name).value_or(VmMaintenance::kBlock);
    // The curves count from when they were learned, and a VM that has outlived its own is taken to last.
    const SurvivalCurve curve = value_at(lifetimes, vm.spec.name).value_or(SurvivalCurve());
    if (curve.median() > now - learned_at) entry.survival = curve;
  }
  return vms;
}

// One that is subsumed never runs, so it may be of any length.
void CampaignPlanner::Knowledge::refuse_overlong(const Snapshot& snapshot, const Campaign& campaign,
                                                 Millis longest_ms) const {
  std::optional<Backlog> backlog;
  for (std::size_t index = 0; index < campaign.upgrades.size(); ++index) {
    const Upgrade& upgrade = campaign.upgrades[index];
    const HostSpec& host = snapshot.hosts[upgrade.host].spec;
    const Millis need =
        upgrade.duration.bound_ms + (upgrade.reboot ? host.boot_ms : 0) + config.settings.checks_ms;
    if (need <= longest_ms) continue;
    if (!backlog) backlog.emplace(campaign);
    if (std::ranges::count(backlog->of(upgrade.host), index) == 0) continue;
    const PendingUpgrade& row = pending[rows.at({host.name, upgrade.type, upgrade.version})];
    const std::string& caveat = upgrade.duration.caveat;
    throw InputError(
        fmt::format("{}:{}", config.pending.string(), row.line),
        fmt::format(
            "{} {} on {} is longer than any window: with its {} it needs {}, and the longest has {}{}",
            row.type, row.version, row.host, upgrade.reboot ? "reboot and checks" : "checks",
            duration_text(need), duration_text(longest_ms),
            caveat.empty() ? "" : ". The estimate is cautious: " + caveat + "; see worst_case"));
  }
}

CampaignPlanner::CampaignPlanner(UpgradeConfig config, LiveCluster* live, const Snapshot& snapshot,
                                 Millis now, std::vector<std::string>& warnings) {
  if (config.windows.windows.empty())
    throw InputError(
        "no maintenance window is given; set windows in [upgrade], such as [\"Mon-Fri 22:00-06:00\"]");
  if (config.pending.empty() && !config.list_pending)
    throw InputError("no upgrades are listed; set pending in [upgrade] to a table of them");
  check_host_names(config, snapshot);
  auto known = std::make_unique<Knowledge>();
  known->pending = config.list_pending ? config.list_pending(snapshot, now)
                                       : read_pending_upgrades(config.pending, snapshot, warnings);
  for (const PendingUpgrade& row : known->pending) {
    known->rows.emplace(Knowledge::Key(row.host, row.type, row.version), known->rows.size());
    if (!row.model.empty()) config.models.emplace(row.host, row.model);
  }

  // A name that several VMs have stops none of them.
  for (const auto& [name, maintenance] : std::exchange(config.maintenance, {})) {
    try {
      config.maintenance[snapshot.vms[find_vm(snapshot, name)].spec.name] = maintenance;
    } catch (const InputError& error) {
      warnings.push_back(fmt::format("a maintenance setting is ignored: {}", error.what()));
    }
  }
  if (live != nullptr && live->platform == "proxmox" && !config.voters && snapshot.hosts.size() > 1) {
    config.voters.emplace();
    for (const SnapshotHost& host : snapshot.hosts) config.voters->insert(host.spec.name);
  }

  known->learned_at = now;
  known->durations = learn_from(config, live, now, warnings);
  warn_of_near_types(known->pending, config, known->durations, warnings);
  if (config.load) known->load = foresee_load(*config.load, now, warnings);
  if (live != nullptr) {
    known->records = live->records;
    known->lifetimes = foresee_lifetimes(*live, snapshot, now, warnings);
    if (!config.load) known->load = foresee_load(*live, snapshot, now, warnings);
    known->can_wake = [power = live->cluster.power](const std::string& host) {
      return power && power->manages(host);
    };
  }
  known->config = std::move(config);
  known_ = std::move(known);
}

CampaignPlanner::~CampaignPlanner() = default;

ScheduledCampaign CampaignPlanner::plan(const Snapshot& snapshot, const CampaignProgress& progress,
                                        Millis now, std::size_t windows) const {
  const UpgradeConfig& config = known_->config;
  ScheduledCampaign scheduled{.settings = config.settings};
  scheduled.settings.can_wake = true;
  Campaign& campaign = scheduled.campaign;
  const Stretch span{now, now + kHorizon};
  campaign = {.now = now,
              .vms = known_->vms_of(snapshot, now),
              .windows = without(config.windows.stretches(span), config.blackouts.stretches(span)),
              .canaries = progress.canaries,
              .load = known_->load};
  if (known_->records) campaign.refused = refused_moves(*known_->records, snapshot);
  std::erase_if(campaign.windows, [now](const Stretch& window) { return window.end <= now; });
  const Millis longest_ms = longest_of(campaign.windows, TimeZone(config.windows.zone));
  campaign.windows.resize(std::min(campaign.windows.size(), windows));

  std::map<std::string_view, HostId> hosts;
  for (const HostId host : snapshot.hosts.ids()) {
    const SnapshotHost& seen = snapshot.hosts[host];
    hosts.emplace(seen.spec.name, host);
    campaign.hosts.add(known_->role_of(seen.spec, progress));
    if (seen.state == HostState::kOff && !known_->can_wake(seen.spec.name))
      scheduled.settings.can_wake = false;
  }
  for (const PendingUpgrade& row : known_->pending) {
    const auto host = value_at(hosts, row.host);
    if (!host) continue;
    if (progress.done.contains({row.host, row.type, row.version})) {
      ++scheduled.done;
      continue;
    }
    campaign.upgrades.push_back(known_->upgrade_of(row, snapshot, *host, progress));
  }
  known_->refuse_overlong(snapshot, campaign, longest_ms);
  scheduled.schedule = schedule_upgrades(snapshot, campaign, scheduled.settings);
  return scheduled;
}

NamedFeatures CampaignPlanner::features(const Snapshot& snapshot, const Upgrade& upgrade) const {
  const SnapshotHost& host = snapshot.hosts[upgrade.host];
  const auto row = value_at(known_->rows, Knowledge::Key(host.spec.name, upgrade.type, upgrade.version));
  return known_->features(host, row ? &known_->pending[*row] : nullptr, upgrade);
}

NamedPlan drain_plan(const Snapshot& snapshot, const ScheduledCampaign& scheduled, const Visit& visit) {
  const std::string& host = snapshot.hosts[visit.host].spec.name;
  std::vector<std::string> upgrades;
  for (const std::size_t index : visit.upgrades)
    upgrades.push_back(scheduled.campaign.upgrades[index].type + ' ' +
                       scheduled.campaign.upgrades[index].version);
  const std::string purpose = fmt::format("{} is to get {}", host, few_of(upgrades));
  NamedPlan plan{.cluster = snapshot.cluster,
                 .created = scheduled.campaign.now,
                 .summary = "Drain " + host + " for its upgrade.",
                 .copying = scheduled.settings.migration,
                 .spare_hosts = scheduled.settings.spare_hosts};
  if (visit.awaited.empty() && visit.outages.empty()) plan.drained = {host};

  std::vector<Change> changes{{.to = visit.host, .becomes = HostState::kMaintenance}};
  changes.insert(changes.end(), visit.drain.begin(), visit.drain.end());
  for (const Action& action : sequence_actions(Fleet(snapshot), changes, plan.copying).actions) {
    const bool makes_room = action.type != ActionType::kClose && action.from != visit.host;
    plan.actions.emplace_back(name_action(action, snapshot)).reason =
        makes_room ? "Makes room, since " + purpose : purpose;
  }
  return plan;
}

}  // namespace berth
