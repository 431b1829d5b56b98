#include "simulate/campaign/agenda.h"

#include <algorithm>

#include "base/error.h"
#include "formats/trace/trace_files.h"
#include "predict/lifetime/learning.h"
#include "simulate/upgrade/replay.h"

namespace berth {
namespace {

constexpr Millis kRetrainEveryMs = 7 * kDay;
// For a type without history, as in `upgrade plan`.
constexpr Millis kWorstCaseMs = kHour;

// The scheduler expects the drains under way to have moved their VMs, which need not come true.
void use_fleet_ids(Visit& visit, const FleetView& view) {
  std::erase_if(visit.drain, [&](const Change& change) { return change.vm && !view.fleet_ids[change.vm]; });
  for (Change& change : visit.drain) {
    if (change.vm) change.vm = view.fleet_ids[change.vm];
  }
  for (VmId& vm : visit.awaited) vm = view.fleet_ids[vm];
}

}  // namespace

Agenda::Agenda(const Fleet& fleet, const History& history, DurationMethod method,
               const ReplaySettings& settings, std::span<const PastUpgrade> past)
    : fleet_(fleet), history_(history), replay_(settings), lifetimes_(history, true) {
  const UpgradePolicy policy = upgrade_policy(method, UpgradeSettings().slo);
  learning_ = policy.durations;
  scheduling_ = policy.scheduling;
  scheduling_.spare_hosts = settings.policy.power.spare_hosts;
  scheduling_.migration = settings.policy.migration;
  scheduling_.can_wake = true;
  for (const PastUpgrade& run : past) runs_.add(run.start, run.type, run.duration_ms, run.features);
}

void Agenda::add(std::size_t key, HostId host, const PendingUpgrade& listed) {
  pending_[key] = {.listed = &listed,
                   .upgrade = {.host = host,
                               .type = listed.type,
                               .version = listed.version,
                               .priority = listed.priority.value_or(0),
                               .prerequisites = listed.prerequisites.value_or(std::vector<std::string>()),
                               .subsumes = listed.subsumes.value_or(std::vector<std::string>()),
                               .deadline = listed.deadline,
                               .last_run = listed.last_run,
                               .reboot = listed.reboot.value_or(true)}};
}

void Agenda::finish(std::size_t key, Millis start, Millis now) {
  const Entry done = std::move(pending_.extract(key).mapped());
  const Upgrade& upgrade = done.upgrade;
  runs_.add(start, upgrade.type, now - start, features(done, start));
  last_runs_[{upgrade.host, upgrade.type}] = start;
  std::erase_if(pending_, [&](const auto& other) {
    const Upgrade& needless = other.second.upgrade;
    return needless.host == upgrade.host && std::ranges::count(upgrade.subsumes, needless.type) > 0;
  });
}

void Agenda::open_window(Stretch window, std::size_t max_down, Millis now) {
  window_ = window;
  scheduling_.max_down = max_down;
  for (auto& [key, entry] : pending_) entry.estimated = false;
  if (now >= learned_at_ + kRetrainEveryMs) {
    durations_ = learn_durations(runs_, learning_, now, replay_.seed);
    learned_at_ = now;
  }
  if (scheduling_.use_lifetimes) {
    lifetimes_.adopt(std::make_shared<const LifetimeModel>(
        learn_lifetimes(history_, {.settings = replay_.lifetimes, .until = now, .seed = replay_.seed})));
  }
}

NamedFeatures Agenda::features(const Entry& entry, Millis now) const {
  NamedFeatures features = entry.listed->features;
  const auto add = [&features](const char* name, const std::string& value) {
    if (!value.empty() && std::ranges::count(features, name, &NamedFeatures::value_type::first) == 0)
      features.emplace_back(name, value);
  };
  const Upgrade& upgrade = entry.upgrade;
  add(kHostFeature, entry.listed->host);
  add(kVersionFeature, upgrade.version);
  add(kModelFeature, entry.listed->model);
  add(kRackFeature, fleet_.spec(upgrade.host).rack);
  if (upgrade.last_run) add("days_since_last", std::to_string((now - *upgrade.last_run) / kDay));
  return features;
}

const Upgrade& Agenda::estimated(Entry& entry, Millis now) const {
  Upgrade& upgrade = entry.upgrade;
  if (std::exchange(entry.estimated, true)) return upgrade;
  if (const auto run = last_runs_.find({upgrade.host, upgrade.type}); run != last_runs_.end())
    upgrade.last_run = run->second;
  upgrade.duration = durations_.estimate(upgrade.type, features(entry, now), kWorstCaseMs);
  return upgrade;
}

Agenda::Due Agenda::schedule(const FleetView& view, Campaign campaign, std::span<const std::size_t> keys,
                             const Absences& absences) {
  campaign.windows = {window_};
  for (const std::size_t key : keys) campaign.upgrades.push_back(estimated(pending_.at(key), campaign.now));
  for (const HostId host : fleet_.hosts())
    campaign.hosts.add({.group = fleet_.spec(host).rack, .storage = fleet_.spec(host).keep_on});
  for (const auto& [host, back] : absences) {
    campaign.hosts[host].in_repair = back == kNever;
    if (back != kNever) campaign.hosts[host].busy_until = back;
  }
  // The scheduler takes a host that a policy is switching on or off for one that is down.
  UpgradeSettings settings = scheduling_;
  settings.max_down += view.switching;

  UpgradeSchedule planned;
  try {
    planned = schedule_upgrades(view.snapshot, campaign, settings);
  } catch (const InputError& error) {
    throw InputError(std::string(kUpgradesFile), error.what());
  }
  Due due;
  if (view.settled) due.blockers = std::move(planned.blockers);
  for (Visit& visit : planned.visits) {
    if (visit.start > campaign.now) {
      due.next_start = visit.start;
      break;
    }
    use_fleet_ids(visit, view);
    for (std::size_t& upgrade : visit.upgrades) upgrade = keys[upgrade];
    due.visits.push_back(std::move(visit));
  }
  return due;
}

Agenda::Due Agenda::due(Millis now, const Absences& absences, std::size_t most_moves) {
  std::vector<std::size_t> keys;
  std::size_t moves_wanted = 0;
  for (const auto& [key, entry] : pending_) {
    if (absences.contains(entry.upgrade.host)) continue;
    const std::size_t moves = fleet_.vms_on(entry.upgrade.host).size();
    if (moves <= most_moves) {
      keys.push_back(key);
    } else if (moves_wanted == 0 || moves < moves_wanted) {
      moves_wanted = moves;
    }
  }
  if (keys.empty()) return {.moves_wanted = moves_wanted, .blockers = std::vector<UpgradeBlocker>()};

  const FleetView view = view_of(fleet_);
  Campaign campaign{.now = now};
  if (scheduling_.use_lifetimes) {
    for (const VmId vm : view.fleet_ids)
      campaign.vms.add({.survival = vm ? lifetimes_.predict(vm, now) : SurvivalCurve()});
  }
  Due due = schedule(view, std::move(campaign), keys, absences);
  due.moves_wanted = moves_wanted;
  return due;
}

std::optional<Visit> Agenda::drain_again(HostId host, Millis now, Absences absences) {
  if (fleet_.failing(host)) return std::nullopt;
  std::vector<std::size_t> keys;
  for (const auto& [key, entry] : pending_) {
    if (entry.upgrade.host == host) keys.push_back(key);
  }
  absences.erase(host);
  FleetView view = view_of(fleet_);
  view.snapshot.hosts[host].state = HostState::kOn;
  Due due = schedule(view, {.now = now}, keys, absences);
  return due.visits.empty() ? std::nullopt : std::optional(std::move(due.visits.front()));
}

}  // namespace berth
