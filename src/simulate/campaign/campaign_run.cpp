#include "simulate/campaign/campaign_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "decide/plan/sequence.h"

namespace berth {
namespace {

// How soon, and how late, the agenda is asked again when no host has come back.
constexpr Millis kLeastPauseMs = kMinute;
constexpr Millis kMostPauseMs = 10 * kMinute;
constexpr int kMostDrains = 3;
constexpr Millis kRepairMs = kDay;

}  // namespace

DurationMethod usual_upgrade_method(const PolicyInfo& policy) {
  if (policy.name == "berth") return DurationMethod::kBerth;
  return policy.name == "acela" ? DurationMethod::kAcela : DurationMethod::kWorstCase;
}

CampaignRun::CampaignRun(const TraceCampaign& campaign, DurationMethod method, const ReplaySettings& settings,
                         Stage stage)
    : campaign_(campaign),
      stage_(std::move(stage)),
      agenda_(stage_.fleet, stage_.history, method, settings, campaign.history),
      result_{.method = duration_method_names().at(static_cast<std::size_t>(method)),
              .drains_capped = settings.move_budget.has_value()} {
  for (std::size_t row = 0; row < campaign.upgrades.size(); ++row)
    unreleased_.emplace(campaign.upgrades[row].released.value_or(-kNever), row);
}

Millis CampaignRun::next() const {
  Millis next = plan_at_;
  for (const auto& [host, stay] : stays_) next = std::min(next, due_at(stay));
  return next;
}

Millis CampaignRun::due_at(const Stay& stay) const {
  if (stay.phase != Phase::kDraining) return stay.until;
  const Fleet& fleet = stage_.fleet;
  const HostId host = stay.visit.host;
  const auto vms = fleet.vms_on(host);
  const auto is_leaving = [&](VmId vm) { return fleet.has_target(vm); };
  const auto is_awaited = [&](VmId vm) { return std::ranges::count(stay.visit.awaited, vm) > 0; };
  if (stage_.controller.drains().under_way(host) || std::ranges::any_of(vms, is_leaving)) return kNever;
  return !vms.empty() && std::ranges::all_of(vms, is_awaited) ? stay.until : -kNever;
}

void CampaignRun::step(Millis now) {
  for (auto entry = stays_.begin(); entry != stays_.end();) {
    Stay& stay = entry->second;
    if (due_at(stay) > now || advance(stay, now)) {
      ++entry;
      continue;
    }
    result_.cancelled += stay.upgrades_left.size();
    reopen(stay, now);
    // Planning at once after a visit that came to nothing might choose it again, without end.
    plan_at_ = std::min(plan_at_, stay.upgraded ? now : now + kLeastPauseMs);
    entry = stays_.erase(entry);
  }
  if (plan_at_ <= now) plan(now);
}

bool CampaignRun::advance(Stay& stay, Millis now) {
  if (stay.phase == Phase::kInRepair) return false;
  if (stay.phase == Phase::kChecking) {
    if (now <= stay.window_end) return false;
    stay.phase = Phase::kInRepair;
    stay.until = now + kRepairMs;
    ++result_.overruns;
    overruns_.push_back(
        {now, fmt::format("{} overran its window by {}, and is in repair for a day",
                          stage_.fleet.spec(stay.visit.host).name, duration_text(now - stay.window_end))});
    return true;
  }
  if (stay.phase == Phase::kDraining && stage_.fleet.occupied(stay.visit.host))
    return follow_drain(stay, now);
  if (stay.phase == Phase::kUpgrading) end_upgrade(stay, now);
  start_next_upgrade(stay, now);
  return stay.phase == Phase::kUpgrading || stay.upgraded;
}

// Some VM outlived its prediction, or the room that it was to take is gone.
bool CampaignRun::follow_drain(Stay& stay, Millis now) {
  if (stay.drains == kMostDrains || now >= stay.window_end) return false;
  const std::optional<Visit> again = agenda_.drain_again(stay.visit.host, now, absences());
  if (!again || again->migrations() > stage_.controller.moves_for_drains(now)) return false;
  stay.visit.awaited.clear();
  submit_drain(stay, *again, now);
  return true;
}

void CampaignRun::submit_drain(Stay& stay, const Visit& planned, Millis now) {
  ++stay.drains;
  Plan plan = sequence_actions(stage_.fleet, planned.drain, agenda_.settings().migration);
  for (Action& action : plan.actions)
    action.reason = stage_.fleet.spec(planned.host).name + " is to be upgraded";
  stage_.controller.drain(planned.host, std::move(plan), now);
}

Millis CampaignRun::finish_ms(const Stay& stay, bool reboots) const {
  return (reboots ? stage_.fleet.spec(stay.visit.host).boot_ms : 0) + agenda_.settings().checks_ms;
}

// Starts nothing that is predicted to overrun.
void CampaignRun::start_next_upgrade(Stay& stay, Millis now) {
  const auto was_skipped = [&](const std::string& type) {
    return std::ranges::count(stay.skipped_types, type) > 0;
  };
  for (; !stay.upgrades_left.empty(); stay.upgrades_left.pop_front()) {
    if (!agenda_.is_pending(stay.upgrades_left.front())) continue;
    const Upgrade& upgrade = agenda_.upgrade(stay.upgrades_left.front());
    const bool reboots = stay.reboots || upgrade.reboot;
    if (now + upgrade.duration.bound_ms + finish_ms(stay, reboots) > stay.window_end ||
        was_skipped(upgrade.type) || std::ranges::any_of(upgrade.prerequisites, was_skipped)) {
      stay.skipped_types.push_back(upgrade.type);
      ++result_.cancelled;
      continue;
    }
    stay.phase = Phase::kUpgrading;
    stay.reboots = reboots;
    stay.since = now;
    stay.until = now + campaign_.upgrades[stay.upgrades_left.front()].true_duration_ms;
    log(now, "upgrade_start", stay.visit.host);
    return;
  }
  stay.phase = Phase::kChecking;
  stay.until = now + finish_ms(stay, stay.reboots);
}

// One that ends too late has still been done, since firmware is never interrupted.
void CampaignRun::end_upgrade(Stay& stay, Millis now) {
  agenda_.finish(stay.upgrades_left.front(), stay.since, now);
  stay.upgrades_left.pop_front();
  stay.upgraded = true;
  log(now, "upgrade_end", stay.visit.host);
  if (now + finish_ms(stay, stay.reboots) <= stay.window_end) {
    completions_.push_back(now);
  } else {
    ++result_.cancelled;
  }
}

void CampaignRun::reopen(const Stay& stay, Millis now) {
  log(now, "host_open", stay.visit.host);
  if (stay.visit.asleep) {
    stage_.platform.switch_off(stay.visit.host, now);
  } else {
    stage_.emit({now, EventType::kBooted, {}, stay.visit.host});
  }
}

void CampaignRun::host_fails(HostId host, Millis now) {
  const auto stay = stays_.extract(host);
  if (!stay) return;
  result_.cancelled += stay.mapped().upgrades_left.size();
  log(now, "host_open", host);
}

void CampaignRun::release(Millis now) {
  for (; !unreleased_.empty() && unreleased_.begin()->first <= now; unreleased_.erase(unreleased_.begin())) {
    const std::size_t row = unreleased_.begin()->second;
    agenda_.add(row, campaign_.upgrades[row].host, campaign_.upgrades[row].listed);
  }
}

void CampaignRun::plan(Millis now) {
  for (; window_ < campaign_.windows.size() && campaign_.windows[window_].end <= now; ++window_)
    window_opened_ = false;
  plan_at_ = window_ < campaign_.windows.size() ? campaign_.windows[window_].start : kNever;
  if (plan_at_ > now) return;

  const UpgradeWindow& window = campaign_.windows[window_];
  plan_at_ = std::min(now + kMostPauseMs, window.end);
  release(now);
  if (agenda_.pending() == 0) return stage_.controller.save_for_drains(0);
  if (stays_.size() >= window.max_down) return;
  if (!std::exchange(window_opened_, true))
    agenda_.open_window({window.start, window.end}, window.max_down, now);

  Controller& controller = stage_.controller;
  Agenda::Due due = agenda_.due(now, absences(), controller.moves_for_drains(now));
  plan_at_ = std::min(plan_at_, std::max(due.next_start, now + kLeastPauseMs));
  for (Visit& visit : due.visits) {
    // The later visits count on this one's moves.
    if (visit.migrations() > controller.moves_for_drains(now)) {
      due.moves_wanted = visit.migrations();
      break;
    }
    start_visit(std::move(visit), window.end, now);
  }
  controller.save_for_drains(due.moves_wanted);
  if (!due.blockers) return;
  blockers_.clear();
  for (const UpgradeBlocker& blocker : *due.blockers)
    blockers_.push_back({now, "an upgrade is blocked: " + blocker.reason});
}

void CampaignRun::start_visit(Visit visit, Millis window_end, Millis now) {
  const HostId host = visit.host;
  Stay& stay = stays_[host];
  stay = {.visit = std::move(visit), .window_end = window_end};
  stay.upgrades_left.assign(stay.visit.upgrades.begin(), stay.visit.upgrades.end());
  ++result_.visits;
  result_.visits_without_moves += stay.visit.migrations() == 0 ? 1 : 0;
  log(now, "host_close", host);
  // It boots closed, so that no policy counts on its room.
  if (stay.visit.asleep) stage_.emit({now, EventType::kPowerOn, {}, host});
  stage_.emit({now, EventType::kClose, {}, host});
  if (stay.visit.asleep) {
    stay.phase = Phase::kBooting;
    stay.until = now + stage_.fleet.spec(host).boot_ms;
  } else {
    stay.until = now + agenda_.settings().exit_wait_ms;
    submit_drain(stay, stay.visit, now);
  }
}

Agenda::Absences CampaignRun::absences() const {
  Agenda::Absences absences;
  for (const auto& [host, stay] : stays_)
    absences[host] = stay.phase == Phase::kInRepair ? kNever : stay.visit.end();
  return absences;
}

void CampaignRun::log(Millis now, std::string_view event, HostId host) const {
  if (stage_.log) stage_.log(now, event, host);
}

void CampaignRun::report(RunResult& result, Millis now) {
  release(now);
  UpgradeResult& upgrades = result.upgrades.emplace(result_);
  upgrades.completed = completions_.size();
  upgrades.pending = agenda_.pending();
  upgrades.drain_migrations = stage_.controller.drains().moves_started();
  for (const TimelinePoint& point : result.timeline)
    upgrades.timeline.push_back(std::ranges::upper_bound(completions_, point.time) - completions_.begin());
  result.notes.insert(result.notes.end(), overruns_.begin(), overruns_.end());
  if (upgrades.pending > 0) result.notes.insert(result.notes.end(), blockers_.begin(), blockers_.end());
  std::ranges::stable_sort(result.notes, {}, &PolicyNote::time);
}

}  // namespace berth
