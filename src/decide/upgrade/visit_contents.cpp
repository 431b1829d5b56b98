#include "decide/upgrade/visit_contents.h"

#include <algorithm>

namespace berth {

VisitContents::VisitContents(const Snapshot& snapshot, const Campaign& campaign,
                             const UpgradeSettings& settings, const Backlog& backlog)
    : snapshot_(snapshot), campaign_(campaign), settings_(settings), backlog_(backlog) {
  std::map<std::string_view, std::size_t> racks;
  for (const SnapshotHost& host : snapshot.hosts)
    racks_.add(racks.try_emplace(host.spec.rack, racks.size()).first->second);

  std::map<Release, std::size_t> releases;
  for (const Upgrade& upgrade : campaign.upgrades) {
    const auto [known, added] = releases.try_emplace(
        {upgrade.type, upgrade.version, campaign.hosts[upgrade.host].model}, releases.size());
    release_of_.push_back(known->second);
    if (!added) continue;
    std::optional<Millis>& soaked_at = soaked_at_.emplace_back();
    if (!settings.canaries) {
      soaked_at = -kNever;
    } else if (const auto canary = campaign.canaries.find(known->first); canary != campaign.canaries.end()) {
      soaked_at = std::min(canary->second + settings.soak_ms, kNever);
    }
  }
}

Millis VisitContents::released_at(std::size_t upgrade) const {
  return soaked_at_[release_of_[upgrade]].value_or(-kNever);
}

Millis VisitContents::restart_ms(const Visit& visit) const {
  const bool restarts_vms = std::ranges::any_of(visit.outages, [](const VmOutage& vm) { return !vm.target; });
  return restarts_vms ? settings_.vm_restart_ms / 2 : 0;
}

Millis VisitContents::finish_ms(const Visit& visit, bool reboots) const {
  return (reboots ? snapshot_.hosts[visit.host].spec.boot_ms : 0) + settings_.checks_ms + restart_ms(visit);
}

Millis VisitContents::least_ms(HostId host) const {
  Millis least = kNever;
  for (const std::size_t index : backlog_.of(host)) {
    const Upgrade& upgrade = campaign_.upgrades[index];
    if (backlog_.prerequisites(index).empty())
      least = std::min(least, upgrade.duration.bound_ms + finish_ms({.host = host}, upgrade.reboot));
  }
  return least;
}

// A prerequisite that needs a reboot is in force only after its own visit.
bool VisitContents::is_ready(std::size_t upgrade, const Visit& visit) const {
  return released_at(upgrade) <= visit.start &&
         std::ranges::all_of(backlog_.prerequisites(upgrade), [&](std::size_t earlier) {
           return !campaign_.upgrades[earlier].reboot && std::ranges::count(visit.upgrades, earlier) > 0;
         });
}

// Without a limit, no bound has to be worked out on the way.
void VisitContents::take_ready(Visit& visit, TimeBudget& budget, Millis until) const {
  visit.upgrades.clear();
  visit.reboots = false;
  for (const std::size_t index : backlog_.of(visit.host)) {
    if (!is_ready(index, visit)) continue;
    const Upgrade& upgrade = campaign_.upgrades[index];
    TimeBudget longer = budget;
    longer.add(upgrade.duration, racks_[visit.host]);
    const bool reboots = visit.reboots || upgrade.reboot;
    if (until != kNever && longer.bound() + finish_ms(visit, reboots) > until) continue;
    budget = longer;
    visit.upgrades.push_back(index);
    visit.reboots = reboots;
  }
  visit.latest_end = budget.bound() + finish_ms(visit, visit.reboots);
}

bool VisitContents::fill(Visit& visit, TimeBudget& budget, Millis until) const {
  const TimeBudget drained = budget;
  take_ready(visit, budget, kNever);
  if (visit.latest_end > until) take_ready(visit, budget = drained, until);
  if (visit.upgrades.empty()) return false;
  visit.work_ms = std::max<Millis>(budget.expected() - visit.start - visit.drain_ms, 0);
  visit.finish_ms = finish_ms(visit, visit.reboots);
  budget.add(visit.finish_ms);
  for (VmOutage& outage : visit.outages) {
    if (!outage.target) outage.downtime_ms = settings_.vm_restart_ms / 2 + visit.work_ms + visit.finish_ms;
  }
  return true;
}

std::optional<Millis> VisitContents::start_canaries(Visit& visit) {
  for (const std::size_t upgrade : visit.upgrades) {
    std::optional<Millis>& soaked_at = soaked_at_[release_of_[upgrade]];
    if (soaked_at) continue;
    soaked_at = visit.end() + settings_.soak_ms;
    visit.canary = true;
  }
  return visit.canary ? std::optional(visit.end() + settings_.soak_ms) : std::nullopt;
}

}  // namespace berth
