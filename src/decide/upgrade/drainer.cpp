#include "decide/upgrade/drainer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "decide/explain/refusals.h"
#include "decide/explain/wording.h"

namespace berth {
namespace {

constexpr std::int64_t kSearchWork = 20'000;
// Past this, in one schedule, no more VMs are moved out of the way.
constexpr std::int64_t kMostThoroughWork = 5'000'000;
// For one visit.
constexpr int kMostGaps = 6;

// The draft's limit is that of the quietest time. `stays_cool` applies the one in force.
PlanSettings draft_settings(const Campaign& campaign, const UpgradeSettings& settings) {
  constexpr double kLeastLoad = 0.01;
  double least = 1;
  if (settings.use_troughs) {
    for (const double factor : campaign.load.factors) least = std::min(least, std::max(factor, kLeastLoad));
  }
  return {.hot_cpu = settings.hot_cpu / least,
          .cooldown_ms = 0,
          .migration = settings.migration,
          .refused = campaign.refused};
}

}  // namespace

Drainer::Drainer(const Snapshot& snapshot, const Campaign& campaign, const UpgradeSettings& settings)
    : settings_(settings),
      fleet_(snapshot),
      outlook_(fleet_, campaign, settings),
      draft_(fleet_, draft_settings(campaign, settings)),
      exits_(fleet_),
      targets_(draft_, outlook_, settings),
      spare_room_(fleet_, campaign, settings),
      can_wake_(settings.can_wake &&
                std::ranges::count(snapshot.hosts, HostState::kOff, &SnapshotHost::state) > 0) {}

Millis Drainer::move_ms(VmId vm, HostId from, HostId to) const {
  return estimate_migration(fleet_.spec(vm), fleet_.spec(from), fleet_.spec(to), settings_.migration)
      .total_ms;
}

DrainGuess Drainer::guess(HostId host, Millis time) const {
  DrainGuess guess;
  if (fleet_.state(host) == HostState::kOff) return {.time_ms = fleet_.spec(host).boot_ms};
  for (const VmId vm : fleet_.vms_on(host)) {
    if (!fleet_.spec(vm).active()) continue;
    if (!moves_live(vm) && outlook_.maintenance(vm) == VmMaintenance::kBlock)
      guess.blocked_until = std::max(guess.blocked_until, outlook_.likely_end(vm) - settings_.exit_wait_ms);
    if (ends_in_time(vm, time)) continue;
    ++guess.moves;
    if (outlook_.likely_end(vm) < time + 7 * kDay) ++guess.avoidable_moves;
    if (moves_live(vm)) guess.time_ms += move_ms(vm, host, host);
  }
  return guess;
}

std::vector<UpgradeBlocker> Drainer::unmovable_vms(HostId host, Millis time) const {
  std::vector<UpgradeBlocker> blockers;
  for (const VmId vm : fleet_.vms_on(host)) {
    const VmSpec& spec = fleet_.spec(vm);
    if (!spec.active() || outlook_.maintenance(vm) != VmMaintenance::kBlock || ends_in_time(vm, time))
      continue;
    if (const auto refusal = why_immovable(draft_, vm)) {
      blockers.push_back({spec.name,
                          fmt::format("{} on {} {}", spec.label(), name_of(fleet_, host), refusal->reason),
                          "set its maintenance to stop-and-start or cold-migrate, or move it by hand"});
    }
  }
  return blockers;
}

bool Drainer::stays_cool(HostId host, MilliCpus added) const {
  const double limit =
      static_cast<double>(draft_.hot_limit(host)) * settings_.hot_cpu / draft_.settings().hot_cpu;
  return load_ * static_cast<double>(fleet_.use().least_cpu(host) + added) <= limit;
}

bool Drainer::stays_cool_since(Draft::Mark mark) const {
  return std::ranges::all_of(draft_.changes(mark), [this](const Change& change) {
    return !change.vm || fleet_.use().cpu(change.vm).value_or(0) == 0 || stays_cool(change.to, 0);
  });
}

Mover Drainer::mover_for(DrainStyle style) {
  return {draft_, [this, style](VmId vm, const HostFilter& allowed) {
            MilliCpus use = 0;
            for (const VmId member : with_companions(fleet_, vm)) use += fleet_.use().cpu(member).value_or(0);
            return targets_.choose(vm, style, [&](HostId host) {
              return (use == 0 || stays_cool(host, use)) && (!allowed || allowed(host));
            });
          }};
}

std::int64_t Drainer::search_work() const {
  return kSearchWork + 4 * static_cast<std::int64_t>(fleet_.host_count());
}

// For a VM that cannot migrate live, or has nowhere to go.
bool Drainer::take_down(VmId vm, DrainStyle style, Visit& visit) {
  const VmMaintenance maintenance = outlook_.maintenance(vm);
  if (maintenance == VmMaintenance::kBlock) return false;
  HostId target;
  if (maintenance == VmMaintenance::kColdMigrate) {
    const MilliCpus use = fleet_.use().cpu(vm).value_or(0);
    if (with_companions(fleet_, vm).size() > 1) return false;
    target = targets_.choose(vm, style, [&](HostId host) { return stays_cool(host, use); });
    if (!target) return false;
    draft_.move(vm, target);
  }
  visit.outages.push_back({.vm = vm, .target = target});
  return true;
}

// Returns the first VM that has to stay, or none.
VmId Drainer::move_all(Visit& visit, DrainStyle style) {
  std::vector<VmId> vms(fleet_.vms_on(visit.host).begin(), fleet_.vms_on(visit.host).end());
  // Cold moves come last when the visit runs, so no live one may count on them.
  std::ranges::stable_sort(vms, std::greater(), [this](VmId vm) {
    return std::tuple(moves_live(vm), is_pinned(fleet_, vm), fleet_.spec(vm).size.memory,
                      fleet_.spec(vm).size.cpus);
  });
  Mover mover = mover_for(style);
  const bool thorough = style == DrainStyle::kTight;
  for (const VmId vm : vms) {
    if (!fleet_.spec(vm).active() || fleet_.host_of(vm) != visit.host) continue;
    const Draft::Mark before = draft_.mark();
    mover.set_effort({.evictions = thorough && thorough_work_ < kMostThoroughWork ? 2 : 0,
                      .may_wake = thorough && can_wake_});
    mover.set_work_left(search_work());
    const bool moved = mover.relocate(vm, {}, [&] { return stays_cool_since(before); });
    if (thorough) thorough_work_ += search_work() - mover.work_left();
    if (moved) {
      targets_.refresh(fleet_.host_of(vm));
      continue;
    }
    // A VM that could migrate is stopped only once the thorough search has failed it too.
    if ((moves_live(vm) && !thorough) || !take_down(vm, style, visit)) return vm;
  }
  return {};
}

UpgradeBlocker Drainer::no_room_for(VmId vm, const Visit& visit) const {
  const Survey survey = survey_hosts(draft_, vm, Caution::kKnownUse);
  Refusal refusal{.reason = "fits nowhere else: " + survey.text(), .remedy = survey.remedy};
  const MilliCpus use = fleet_.use().cpu(vm).value_or(0);
  if (std::ranges::any_of(survey.fitting, [&](HostId host) { return stays_cool(host, use); })) {
    refusal = why_it_stays(draft_, vm, Caution::kKnownUse);
  } else if (!survey.fitting.empty()) {
    refusal = {.reason = "would make any other host hot at the load expected",
               .remedy = "add a window at a quieter time, or raise hot_cpu"};
  }
  if (outlook_.maintenance(vm) != VmMaintenance::kStopAndStart)
    refusal.remedy += "; or set its maintenance to stop-and-start";
  return {fleet_.spec(vm).name,
          fmt::format("{} on {} {}", name_of(fleet_, vm), name_of(fleet_, visit.host), refusal.reason),
          refusal.remedy};
}

// Since the latest drain began.
Resources Drainer::room_gained() const {
  Resources gained;
  for (const Change& change : draft_.changes(mark_)) {
    if (change.vm) continue;
    if (change.becomes == HostState::kOn) gained += fleet_.capacity(change.to);
    if (change.was == HostState::kOn) gained -= fleet_.capacity(change.to);
  }
  for (const Change& exit : exits_.changes().subspan(exits_mark_)) gained += fleet_.spec(exit.vm).held();
  return gained;
}

bool Drainer::wake_for_failover() {
  if (!can_wake_) return false;
  const Draft::Mark before = draft_.mark();
  std::size_t woken = 0;
  for (const HostId host : fleet_.hosts()) {
    if (!draft_.can_wake(host)) continue;
    // Rules or tags may keep it from taking any of the VMs that lack room.
    const auto takes = [&](VmId vm) {
      return !rule_against(fleet_, vm, host) && might_run_all(fleet_, {&vm, 1}, host);
    };
    if (const auto& fatal = spare_room_.fatal(); fatal && std::ranges::none_of(fatal->without_room, takes))
      continue;
    draft_.set_state(host, HostState::kOn);
    if (has_failover_room()) return true;
    if (++woken > settings_.spare_hosts + 1) break;
  }
  undo_to(before);
  // The last check saw those hosts awake, and its outcome is what gets mended or reported.
  return woken > 0 && has_failover_room();
}

// Moves a few VMs off a host that survives, so that one more could be restarted there.
bool Drainer::open_gap(const FailureOutcome& fatal) {
  const Draft::Mark before = draft_.mark();
  const HostFilter survives = [&](HostId host) { return std::ranges::count(fatal.hosts, host) == 0; };
  const auto helps = [&](HostId) {
    thorough_work_ += static_cast<std::int64_t>(fleet_.host_count());
    if (thorough_work_ >= kMostThoroughWork || !stays_cool_since(before)) return false;
    Failover failover(fleet_);
    const std::size_t without_room = failover.outcome_of(fatal.hosts).without_room.size();
    thorough_work_ += static_cast<std::int64_t>(failover.work());
    return without_room < fatal.without_room.size();
  };
  Mover mover = mover_for(DrainStyle::kTight);
  mover.set_work_left(search_work());
  const bool opened = std::ranges::any_of(std::array{1, 2, 4}, [&](int evictions) {
    mover.set_effort({.evictions = evictions});
    return std::ranges::any_of(fatal.without_room,
                               [&](VmId vm) { return mover.make_room(vm, survives, helps); });
  });
  thorough_work_ += search_work() - mover.work_left();
  return opened;
}

bool Drainer::open_gaps_for_failover() {
  for (int gap = 0; gap < kMostGaps && thorough_work_ < kMostThoroughWork; ++gap) {
    const std::optional<FailureOutcome> fatal = spare_room_.fatal();
    if (!fatal || !open_gap(*fatal)) return false;
    if (has_failover_room()) return true;
  }
  return false;
}

// Moves leave a host one at a time, while the VMs that are to end do so.
void Drainer::time_drain(Visit& visit) const {
  Millis boots_ms = 0;
  Millis moves_ms = 0;
  for (const Change& change : draft_.changes(mark_)) {
    const auto outage = std::ranges::find(visit.outages, change.vm, &VmOutage::vm);
    if (change.vm) moves_ms += move_ms(change.vm, change.from, change.to);
    if (outage != visit.outages.end()) {
      outage->downtime_ms = settings_.vm_restart_ms + move_ms(change.vm, change.from, change.to);
    } else if (change.vm || change.becomes == HostState::kOn) {
      visit.drain.push_back(change);
      if (!change.vm) boots_ms = std::max(boots_ms, fleet_.spec(change.to).boot_ms);
    }
  }
  visit.drain_ms = boots_ms + moves_ms;
  for (const VmId vm : visit.awaited)
    visit.drain_ms = std::max(visit.drain_ms, outlook_.likely_end(vm) - visit.start);
  if (!visit.outages.empty()) visit.drain_ms += settings_.vm_restart_ms / 2;
}

bool Drainer::empty(Visit& visit, double load, UpgradeBlocker* why) {
  load_ = load;
  mark_ = draft_.mark();
  exits_mark_ = exits_.changes().size();
  visit.asleep = fleet_.state(visit.host) == HostState::kOff;
  draft_.set_state(visit.host, HostState::kMaintenance);
  if (visit.asleep) {
    visit.drain_ms = fleet_.spec(visit.host).boot_ms;
    return true;
  }
  for (const VmId vm : fleet_.vms_on(visit.host)) {
    if (fleet_.spec(vm).active() && ends_in_time(vm, visit.start)) visit.awaited.push_back(vm);
  }
  for (const VmId vm : visit.awaited) exits_.move(vm, {});

  const Draft::Mark closed = draft_.mark();
  VmId stuck;
  // Spreading the VMs may fill the only gaps in which a large one could be restarted.
  for (const DrainStyle style : {DrainStyle::kRoomy, DrainStyle::kSnug, DrainStyle::kTight}) {
    if (stuck && style == DrainStyle::kSnug) continue;
    undo_to(closed);
    visit.outages.clear();
    stuck = move_all(visit, style);
    if (stuck) continue;
    if (has_failover_room() || wake_for_failover() ||
        (style == DrainStyle::kTight && open_gaps_for_failover())) {
      time_drain(visit);
      return true;
    }
    if (!spare_room_.fatal()) break;
  }
  if (why != nullptr) *why = stuck ? no_room_for(stuck, visit) : spare_room_.blocker(visit.host);
  work_wasted_ += 1 + (stuck ? fleet_.host_count() / 1000 : spare_room_.cost());
  undo();
  return false;
}

void Drainer::undo_to(Draft::Mark mark) {
  const std::vector<Change> undone = draft_.copy_changes(mark);
  draft_.undo_to(mark);
  for (const Change& change : undone) targets_.refresh(change.to);
}

void Drainer::undo() {
  undo_to(mark_);
  exits_.undo_to(exits_mark_);
}

void Drainer::keep() { spare_room_.add(room_gained()); }

void Drainer::adopt(HostId host) {
  set_state(host, HostState::kMaintenance);
  Visit visit{.host = host};
  move_all(visit, DrainStyle::kRoomy);
}

void Drainer::set_state(HostId host, HostState state) {
  mark_ = draft_.mark();
  exits_mark_ = exits_.changes().size();
  draft_.set_state(host, state);
  keep();
}

}  // namespace berth
