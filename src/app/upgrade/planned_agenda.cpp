#include "app/upgrade/planned_agenda.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/error.h"
#include "decide/upgrade/budget.h"
#include "fleet/fit.h"
#include "formats/text.h"

namespace berth {
namespace {

// Also those that the subsumed ones would have subsumed.
std::set<std::pair<std::string, std::string>> subsumed_by(const Upgrade& upgrade,
                                                          const ScheduledCampaign& scheduled) {
  std::set<std::pair<std::string, std::string>> found;
  std::vector<std::string> types = upgrade.subsumes;
  for (std::size_t next = 0; next < types.size(); ++next) {
    for (const std::size_t index : scheduled.schedule.subsumed) {
      const Upgrade& other = scheduled.campaign.upgrades[index];
      if (other.host == upgrade.host && other.type == types[next] &&
          found.emplace(other.type, other.version).second)
        types.insert(types.end(), other.subsumes.begin(), other.subsumes.end());
    }
  }
  return found;
}

}  // namespace

PlannedAgenda::PlannedAgenda(UpgradeConfig config, const RolloutConfig& rollout, LiveCluster* live,
                             std::function<void(const std::string&)> warn)
    : config_(std::move(config)), rollout_(rollout), live_(live), warn_(std::move(warn)) {}

void PlannedAgenda::runs_on(const std::string& host) {
  config_.own_host = host;
  forget();
}

HostDuties PlannedAgenda::duties(const Snapshot& snapshot) const {
  HostDuties duties{.storage = config_.storage_hosts,
                    .voters = config_.voters.value_or(std::set<std::string>()),
                    .witnesses = config_.settings.witnesses};
  const bool all_vote =
      !config_.voters && live_ != nullptr && live_->platform == "proxmox" && snapshot.hosts.size() > 1;
  for (const SnapshotHost& host : snapshot.hosts) {
    if (all_vote) duties.voters.insert(host.spec.name);
    if (host.spec.keep_on && !config_.storage_listed) duties.storage.insert(host.spec.name);
  }
  return duties;
}

// A VM that can migrate takes Berth along. One that cannot ties it to its host.
void PlannedAgenda::find_berth(const Snapshot& snapshot) {
  const RolloutSettings& settings = rollout_.settings;
  for (const SnapshotHost& host : snapshot.hosts) {
    if (config_.own_host.empty() && settings.is_own(host.spec.name)) config_.own_host = host.spec.name;
  }
  for (const SnapshotVm& vm : snapshot.vms) {
    const VmSpec& spec = vm.spec;
    const bool is_own = settings.is_own(spec.name) || settings.is_own(spec.display_name);
    const bool is_tied = !may_migrate(spec);
    if (is_own && is_tied && spec.active() && !vm.moving && config_.own_host.empty())
      config_.own_host = snapshot.hosts[vm.host].spec.name;
  }
}

void PlannedAgenda::learn(const Snapshot& snapshot, Millis now) {
  find_berth(snapshot);
  std::vector<std::string> warnings;
  for (const std::shared_ptr<Gate>& gate : rollout_.gates)
    config_.storage_hosts.merge(gate->storage_hosts(snapshot, warnings));
  planner_ = std::make_unique<CampaignPlanner>(config_, live_, snapshot, now, warnings);
  for (const std::string& warning : warnings) warn_(warning);
}

ScheduledCampaign PlannedAgenda::foresee(const Snapshot& snapshot, const CampaignProgress& progress,
                                         Millis now, std::size_t windows) {
  if (!planner_) learn(snapshot, now);
  return planner_->plan(snapshot, progress, now, windows);
}

ScheduledCampaign PlannedAgenda::schedule(const Snapshot& snapshot, const CampaignProgress& progress,
                                          Millis now, std::size_t windows) {
  ScheduledCampaign scheduled = foresee(snapshot, progress, now, windows);
  const std::vector<std::size_t>& subsumed = scheduled.schedule.subsumed;
  const std::set<std::size_t> needless(subsumed.begin(), subsumed.end());
  for (std::size_t index = 0; index < scheduled.campaign.upgrades.size(); ++index) {
    const Upgrade& upgrade = scheduled.campaign.upgrades[index];
    if (needless.contains(index)) continue;
    if (!rollout_.shell.types.contains(upgrade.type))
      throw InputError("upgrade.commands",
                       fmt::format("has no table for {}, which is pending", in_quotes(upgrade.type)));
    if (upgrade.reboot && rollout_.shell.reboot.empty()) {
      throw InputError("upgrade.run",
                       fmt::format(R"(needs a command in `reboot`, such as "systemctl reboot", for {})",
                                   in_quotes(upgrade.type)));
    }
  }
  return scheduled;
}

// Only the first of them, since each may be a prerequisite of those after it.
std::size_t PlannedAgenda::permitted_steps(const Snapshot& snapshot, const Campaign& campaign,
                                           const Visit& visit) const {
  const auto is_permitted = [&](std::size_t index) {
    const Upgrade& upgrade = campaign.upgrades[index];
    return !permit_ ||
           permit_->upgrades.contains({snapshot.hosts[visit.host].spec.name, upgrade.type, upgrade.version});
  };
  return std::ranges::find_if_not(visit.upgrades, is_permitted) - visit.upgrades.begin();
}

// Those with nothing permitted, and those whose next visit would begin with something that is not.
std::set<std::string> PlannedAgenda::forbidden_hosts(const Snapshot& snapshot,
                                                     const ScheduledCampaign& scheduled) const {
  if (!permit_) return {};
  std::set<std::string> forbidden;
  for (const Upgrade& upgrade : scheduled.campaign.upgrades)
    forbidden.insert(snapshot.hosts[upgrade.host].spec.name);
  for (const auto& [host, type, version] : permit_->upgrades) forbidden.erase(host);
  std::set<HostId> visited;
  for (const Visit& visit : scheduled.schedule.visits) {
    if (visited.insert(visit.host).second && permitted_steps(snapshot, scheduled.campaign, visit) == 0)
      forbidden.insert(snapshot.hosts[visit.host].spec.name);
  }
  return forbidden;
}

Agenda PlannedAgenda::plan(const Snapshot& snapshot, const CampaignProgress& progress,
                           const std::set<std::string>& set_aside, Millis now, Reach reach) {
  const std::size_t windows = reach == Reach::kThisWindow ? 1 : std::numeric_limits<std::size_t>::max();
  ScheduledCampaign scheduled = schedule(snapshot, progress, now, windows);
  Agenda agenda{.pending = scheduled.campaign.upgrades.size() - scheduled.schedule.subsumed.size()};
  if (permit_ && !permit_->covers(now)) return agenda;

  CampaignProgress without_them = progress;
  std::set<std::string> aside = forbidden_hosts(snapshot, scheduled);
  aside.insert(set_aside.begin(), set_aside.end());
  for (; !aside.empty(); aside = forbidden_hosts(snapshot, scheduled)) {
    for (const Upgrade& upgrade : scheduled.campaign.upgrades) {
      const std::string& host = snapshot.hosts[upgrade.host].spec.name;
      if (aside.contains(host)) without_them.done.emplace(host, upgrade.type, upgrade.version);
    }
    scheduled = schedule(snapshot, without_them, now, windows);
  }

  if (!scheduled.campaign.windows.empty()) agenda.window = scheduled.campaign.windows.front();
  for (const UpgradeBlocker& blocker : scheduled.schedule.blockers)
    agenda.blockers.push_back(fmt::format("{}; {}", blocker.reason, blocker.remedy));
  for (Visit& visit : scheduled.schedule.visits) {
    visit.upgrades.resize(permitted_steps(snapshot, scheduled.campaign, visit));
    if (visit.upgrades.empty()) continue;
    if (visit.start > now) {
      agenda.next_start = visit.start;
      break;
    }
    agenda.due.push_back(next_visit(snapshot, scheduled, visit));
  }
  return agenda;
}

NextVisit PlannedAgenda::next_visit(const Snapshot& snapshot, const ScheduledCampaign& scheduled,
                                    const Visit& visit) const {
  const Campaign& campaign = scheduled.campaign;
  const CampaignHost& role = campaign.hosts[visit.host];
  NextVisit next{.visit = {.host = snapshot.hosts[visit.host].spec.name,
                           .model = role.model,
                           .reason = visit.reason,
                           .expected_end = visit.end(),
                           .window_end = campaign.windows[visit.window].end,
                           .asleep = visit.asleep,
                           .was_closed = snapshot.hosts[visit.host].state == HostState::kMaintenance},
                 .needs_hand_over = role.runs_berth && (visit.reboots || !visit.outages.empty())};
  for (const std::size_t index : visit.upgrades) {
    const Upgrade& upgrade = campaign.upgrades[index];
    TimeBudget budget(scheduled.settings);
    budget.add(upgrade.duration);
    budget.add(visit.finish_ms);
    const bool is_first = !campaign.canaries.contains({upgrade.type, upgrade.version, role.model});
    next.visit.steps.push_back({.type = upgrade.type,
                                .version = upgrade.version,
                                .reboot = upgrade.reboot,
                                .canary = visit.canary && is_first,
                                .needs_ms = budget.bound(),
                                .features = planner_->features(snapshot, upgrade),
                                .subsumed = subsumed_by(upgrade, scheduled)});
  }
  for (const VmOutage& outage : visit.outages) {
    next.visit.outages.push_back({.vm = snapshot.vms[outage.vm].spec.name,
                                  .target = outage.target ? snapshot.hosts[outage.target].spec.name : ""});
  }
  for (const VmId vm : visit.awaited) next.awaited.insert(snapshot.vms[vm].spec.name);
  if (!visit.asleep) next.drain = drain_plan(snapshot, scheduled, visit).actions;
  return next;
}

}  // namespace berth
