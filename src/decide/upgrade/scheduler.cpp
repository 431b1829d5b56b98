#include "decide/upgrade/scheduler.h"

#include <fmt/core.h>

#include <algorithm>

#include "decide/explain/wording.h"
#include "decide/upgrade/troughs.h"

namespace berth {
namespace {

// How many drains may be searched in vain before waiting for a visit to end.
constexpr std::size_t kPatience = 8;
// Past this much wasted work, a host that has no room even alone is not tried again.
constexpr std::size_t kMaxWastedWork = 3000;
// Each explanation looks at every host.
constexpr std::size_t kExplainingWork = 300'000;
// Two weeks of nights without a visit show that the rest is stuck.
constexpr std::size_t kMaxIdleWindows = 14;
// A host waits this long for a soak, rather than be drained once more for that upgrade.
constexpr Millis kSoakWorthWaiting = 2 * kDay;

}  // namespace

Scheduler::Scheduler(const Snapshot& snapshot, const Campaign& campaign, const UpgradeSettings& settings,
                     std::size_t late_window, Millis late_start)
    : snapshot_(snapshot),
      campaign_(campaign),
      settings_(settings),
      late_window_(late_window),
      late_start_(late_start),
      backlog_(campaign),
      contents_(snapshot, campaign, settings, backlog_),
      limits_(snapshot, campaign, settings),
      drainer_(snapshot, campaign, settings),
      waiting_(snapshot.hosts.size()),
      time_(campaign.now),
      reached_(settings) {
  const auto ending_at = [&](Millis time, HostId host) {
    Ending& ending = endings_.emplace(time, Ending{.host = host, .budget = TimeBudget(settings)})->second;
    ending.budget.add(time);
  };
  for (const HostId host : waiting_.ids()) {
    const CampaignHost& role = campaign.hosts[host];
    if (role.in_repair) {
      drainer_.set_state(host,
                         is_up(snapshot.hosts[host].state) ? HostState::kMaintenance : HostState::kFailed);
    } else if (role.busy_until) {
      ending_at(std::max(*role.busy_until, time_ + kMinute), host);
      ++under_way_;
    }
    if (!backlog_.of(host).empty() && !out_of_reach(host)) rank(host);
  }
  give_turns();
  for (const auto& [end, ending] : endings_) drainer_.adopt(ending.host);
  for (const auto& [release, succeeded] : campaign.canaries) {
    const Millis soaked = succeeded + settings.soak_ms;
    if (soaked > time_ && soaked < kNever) ending_at(soaked, {});
  }
}

std::optional<UpgradeBlocker> Scheduler::out_of_reach(HostId host) const {
  const CampaignHost& role = campaign_.hosts[host];
  const std::string& name = snapshot_.hosts[host].spec.name;
  if (role.in_repair) return UpgradeBlocker{name, name + " is in repair", "mend it, then clear its repair"};
  if (role.runs_berth && !settings_.can_hand_over) {
    return UpgradeBlocker{name, "Berth runs on " + name + ", and has no way to hand over",
                          "set hand_over, or upgrade this host with a Berth that runs elsewhere"};
  }
  const HostState state = snapshot_.hosts[host].state;
  if (role.busy_until || state == HostState::kOn) return std::nullopt;
  if (state == HostState::kMaintenance) {
    return UpgradeBlocker{name, name + " is closed, so someone may be working on it",
                          "open it, and the campaign closes it in its turn"};
  }
  if (state != HostState::kOff) return UpgradeBlocker{name, name + " is not running normally", "bring it up"};
  if (settings_.can_wake) return std::nullopt;
  return UpgradeBlocker{name, name + " is off, and Berth may not power it on",
                        "power it on, or set up [power]"};
}

// A host whose VMs will soon end by themselves goes later, when fewer have to move.
void Scheduler::rank(HostId host) {
  Waiting& waiting = waiting_[host];
  if (std::get<HostId>(waiting.rank)) order_.erase(waiting.rank);
  waiting.rank = {};
  if (backlog_.of(host).empty()) return;
  waiting.drain = drainer_.guess(host, time_);
  waiting.tried_ms = 0;
  waiting.least_ms = contents_.least_ms(host);
  const DrainGuess cost = settings_.cheap_hosts_first ? waiting.drain : DrainGuess();
  waiting.rank = {campaign_.hosts[host].runs_berth, backlog_.urgency(host), cost.avoidable_moves, cost.moves,
                  host};
  order_.insert(waiting.rank);
}

void Scheduler::give_turns() {
  for (const HostId host : waiting_.ids())
    drainer_.targets().set_turn(host, backlog_.of(host).empty() ? Turn::kNone : Turn::kLate);
  std::size_t place = 0;
  for (const Rank& rank : order_) {
    if (3 * ++place <= 2 * order_.size()) drainer_.targets().set_turn(std::get<HostId>(rank), Turn::kSoon);
  }
}

bool Scheduler::awaits_soak(HostId host) const {
  const bool may_wait = waiting_[host].drain.moves > 0 && backlog_.urgency(host).near_deadline == kNever;
  bool any_released = false;
  for (const std::size_t upgrade : backlog_.of(host)) {
    if (!backlog_.prerequisites(upgrade).empty()) continue;
    const Millis released = contents_.released_at(upgrade);
    const bool soon = released == kNever ? under_way_ > 0 : released <= time_ + kSoakWorthWaiting;
    if (released > time_ && soon && may_wait) return true;
    any_released = any_released || released <= time_;
  }
  return !any_released;
}

bool Scheduler::others_remain(HostId host) const {
  return under_way_ > 0 || std::ranges::any_of(order_, [&](const Rank& rank) {
           const HostId other = std::get<HostId>(rank);
           return other != host && waiting_[other].hold != Hold::kBlocked &&
                  waiting_[other].hold != Hold::kNoRoom;
         });
}

Scheduler::Hold Scheduler::quick_hold(HostId host) const {
  const Waiting& waiting = waiting_[host];
  const Millis until = campaign_.windows[window_].end;
  if (waiting.drain.blocked_until >= until) return Hold::kBlocked;
  if (limits_.is_down(host)) return Hold::kLater;
  if (limits_.limit_on(host) != DownLimit::kNone) return under_way_ > 0 ? Hold::kLater : Hold::kBlocked;
  // Once many drains have been planned in vain, the bounds are simply added, which errs towards waiting.
  const Millis start = misses_ < kPatience ? time_ : latest_time_;
  if (start + waiting.drain.time_ms + waiting.least_ms > until) return Hold::kNoTime;
  if (time_ < std::max(waiting.receiving_until, waiting.drain.blocked_until) || awaits_soak(host))
    return Hold::kLater;
  if (campaign_.hosts[host].runs_berth && others_remain(host)) return Hold::kLater;
  return waiting.hold == Hold::kNoRoom && drainer_.work_wasted() > kMaxWastedWork ? Hold::kBlocked
                                                                                  : Hold::kNone;
}

// What the other hosts must bear while this one is down.
double Scheduler::load_during_visit(HostId host) const {
  const LoadOutlook& outlook = campaign_.load;
  if (!settings_.use_troughs || outlook.factors.empty()) return 1;
  Visit rough{.host = host, .start = time_, .drain_ms = waiting_[host].drain.time_ms};
  TimeBudget budget = reached_;
  budget.add(rough.drain_ms);
  contents_.fill(rough, budget, campaign_.windows[window_].end);
  const double load = peak_load(outlook, {time_, rough.latest_end});
  // What is measured outranks what was forecast.
  return time_ < campaign_.now + outlook.step_ms / 2 ? std::max(load, 1.0) : load;
}

Scheduler::Hold Scheduler::try_visit(HostId host) {
  Visit visit{.host = host, .window = window_, .start = time_};
  std::optional<UpgradeBlocker>& no_room = waiting_[host].no_room;
  UpgradeBlocker why;
  const bool explain = under_way_ == 0 && !no_room && explained_ * waiting_.size() < kExplainingWork;
  if (!drainer_.empty(visit, load_during_visit(host), explain ? &why : nullptr)) {
    if (explain) no_room = std::move(why);
    explained_ += explain ? 1 : 0;
    return Hold::kNoRoom;
  }
  TimeBudget budget = reached_;
  budget.add(visit.drain_ms);
  if (!contents_.fill(visit, budget, campaign_.windows[window_].end)) {
    drainer_.undo();
    waiting_[host].tried_ms = visit.drain_ms + contents_.restart_ms(visit);
    ++misses_;
    return Hold::kNoTime;
  }
  start(std::move(visit), budget);
  return Hold::kNone;
}

std::string Scheduler::reason_for(const Visit& visit) const {
  const Urgency& urgency = backlog_.urgency(visit.host);
  if (campaign_.hosts[visit.host].runs_berth) return "runs Berth, so it goes last";
  if (urgency.near_deadline != kNever) return "has a deadline";
  if (urgency.lowness < std::get<Urgency>(*order_.rbegin()).lowness)
    return fmt::format("has priority {}", -urgency.lowness);
  if (visit.asleep) return "is asleep";
  if (visit.drain.empty() && visit.outages.empty())
    return visit.awaited.empty() ? "is empty" : "its VMs end by themselves";
  return settings_.cheap_hosts_first ? "fewest moves" : "next in the list";
}

void Scheduler::start(Visit visit, const TimeBudget& budget) {
  const HostId host = visit.host;
  drainer_.keep();
  visit.reason = reason_for(visit);
  limits_.set_down(host, true);
  ++under_way_;
  endings_.emplace(visit.end(), Ending{host, visit.asleep ? HostState::kOff : HostState::kOn, budget});
  if (const auto soaked = contents_.start_canaries(visit))
    endings_.emplace(*soaked, Ending{.budget = budget})->second.budget.add(settings_.soak_ms);

  const Urgency urgency = backlog_.urgency(host);
  backlog_.remove(host, visit.upgrades);
  rank(host);
  waiting_[host].no_room.reset();
  const bool done = backlog_.of(host).empty();
  drainer_.targets().set_turn(host, done                               ? Turn::kNone
                                    : backlog_.urgency(host) > urgency ? Turn::kLate
                                                                       : Turn::kSoon);
  std::set<HostId> targets;
  for (const Change& change : visit.drain) {
    targets.insert(change.to);
    // A host that makes room is as busy as one that receives.
    if (change.vm && change.from != host) targets.insert(change.from);
  }
  for (const VmOutage& outage : visit.outages) {
    if (outage.target) targets.insert(outage.target);
  }
  for (const HostId target : targets) {
    waiting_[target].receiving_until = std::max(waiting_[target].receiving_until, time_ + visit.drain_ms);
    if (std::get<HostId>(waiting_[target].rank)) rank(target);
  }
  schedule_.visits.push_back(std::move(visit));
}

// A host that had no room while a later one had steps out of the line, until the others are back.
void Scheduler::start_visits() {
  std::vector<std::list<HostId>::iterator> without_room;
  std::size_t tries = 0;
  latest_time_ = reached_.bound();
  for (auto next = line_.begin(); next != line_.end();) {
    const bool alone = under_way_ == 0;
    if (!alone && (limits_.at_cap() || tries >= kPatience)) return;
    const auto entry = next++;
    Hold hold = quick_hold(*entry);
    if (hold == Hold::kNone) {
      hold = try_visit(*entry);
      ++tries;
    }
    if (alone && !(hold == Hold::kBlocked && waiting_[*entry].hold == Hold::kNoRoom))
      waiting_[*entry].hold = hold;
    if (hold == Hold::kNone) {
      for (const auto passed : std::exchange(without_room, {})) line_.erase(passed);
      tries = 0;
    }
    if (hold == Hold::kNoRoom && !alone) {
      without_room.push_back(entry);
    } else if (hold != Hold::kLater) {
      line_.erase(entry);
    }
  }
}

void Scheduler::line_up() {
  line_.clear();
  for (const Rank& rank : order_) {
    if (!limits_.is_down(std::get<HostId>(rank))) line_.push_back(std::get<HostId>(rank));
  }
}

void Scheduler::end_next() {
  const auto next = endings_.extract(endings_.begin());
  const Ending& ending = next.mapped();
  if (next.key() > time_ || (next.key() == time_ && ending.budget.bound() > reached_.bound())) {
    time_ = next.key();
    reached_ = ending.budget;
  }
  if (!ending.host) return;
  drainer_.set_state(ending.host, ending.state);
  limits_.set_down(ending.host, false);
  --under_way_;
  // It is empty now, so whatever waited for its reboot costs no move.
  if (std::get<HostId>(waiting_[ending.host].rank)) {
    rank(ending.host);
    line_.push_front(ending.host);
  }
}

// Returns whether there is still hope for the hosts left.
bool Scheduler::run_window() {
  const Stretch& window = campaign_.windows[window_];
  const auto skip_to = [this](Millis time) {
    while (!endings_.empty() && endings_.begin()->first <= time) end_next();
    time_ = time;
    reached_ = TimeBudget(settings_);
    reached_.add(time);
    line_up();
  };
  skip_to(std::max({window.begin, campaign_.now, window_ == late_window_ ? late_start_ : -kNever}));
  misses_ = 0;
  const std::size_t visits_before = schedule_.visits.size();
  for (std::size_t lined_up_at = visits_before;;) {
    if (under_way_ == 0 && std::exchange(lined_up_at, schedule_.visits.size()) != schedule_.visits.size())
      line_up();
    start_visits();
    const Millis ending = endings_.empty() ? kNever : endings_.begin()->first;
    const Millis chance = under_way_ == 0 ? next_chance(window.end) : kNever;
    if (std::min(ending, chance) >= window.end) break;
    chance < ending ? skip_to(chance) : end_next();
  }
  return schedule_.visits.size() > visits_before || std::ranges::any_of(order_, [this](const Rank& rank) {
           const Waiting& waiting = waiting_[std::get<HostId>(rank)];
           const bool frees_itself =
               waiting.drain.blocked_until > time_ && waiting.drain.blocked_until < kNever / 2;
           return waiting.hold == Hold::kLater || waiting.hold == Hold::kNoTime || frees_itself;
         });
}

// When something other than an ending may let a host go: the load falls, or an unmovable VM ends.
Millis Scheduler::next_chance(Millis until) const {
  Millis chance = kNever;
  bool lacks_room = false;
  for (const Rank& rank : order_) {
    const Waiting& waiting = waiting_[std::get<HostId>(rank)];
    if (waiting.drain.blocked_until > time_) chance = std::min(chance, waiting.drain.blocked_until);
    lacks_room = lacks_room || waiting.hold == Hold::kNoRoom;
  }
  if (!lacks_room || !settings_.use_troughs) return chance;
  return std::min(chance, next_lull(campaign_.load, time_, until).value_or(kNever));
}

void Scheduler::list_blockers(HostId host) {
  std::vector<UpgradeBlocker>& blockers = schedule_.blockers;
  const Waiting& waiting = waiting_[host];
  const std::string& name = snapshot_.hosts[host].spec.name;
  if (auto blocker = out_of_reach(host)) return blockers.push_back(std::move(*blocker));
  if (campaign_.hosts[host].busy_until) return;
  if (const auto vms = drainer_.unmovable_vms(host, kNever / 2); !vms.empty()) {
    blockers.insert(blockers.end(), vms.begin(), vms.end());
  } else if (const DownLimit limit = limits_.limit_on(host); limit != DownLimit::kNone) {
    blockers.push_back(limits_.blocker(host, limit));
  } else if (waiting.hold == Hold::kNoRoom) {
    blockers.push_back(waiting.no_room.value_or(
        UpgradeBlocker{name, "the other hosts lack the room to let " + name + " go down", "add room"}));
  } else if (const Millis need = std::max(waiting.drain.time_ms, waiting.tried_ms) + waiting.least_ms;
             need > longest_window_ms()) {
    blockers.push_back({name,
                        fmt::format("{} needs {} with its drain, and the longest window has {}", name,
                                    duration_text(need), duration_text(longest_window_ms())),
                        "lengthen a window, or move some of its VMs beforehand"});
  }
}

void Scheduler::list_missed_deadlines(const Visit& visit) {
  const std::string& host = snapshot_.hosts[visit.host].spec.name;
  for (const std::size_t index : visit.upgrades) {
    const Upgrade& upgrade = campaign_.upgrades[index];
    const Millis deadline = backlog_.deadline(index);
    if (visit.latest_end <= deadline) continue;
    schedule_.blockers.push_back(
        {host,
         fmt::format("{} {} on {} is scheduled, but may end {} after {}", upgrade.type, upgrade.version, host,
                     duration_text(visit.latest_end - deadline),
                     upgrade.deadline == deadline ? "its deadline" : "the deadline of what it subsumes"),
         deadline <= campaign_.now ? "move the deadline" : "add an earlier window, or raise max_down"});
  }
}

Millis Scheduler::longest_window_ms() const {
  return campaign_.windows.empty() ? kNever
                                   : std::ranges::max(campaign_.windows, {}, &Stretch::length).length();
}

UpgradeSchedule Scheduler::run() && {
  for (std::size_t idle = 0; window_ < campaign_.windows.size() && !order_.empty() && idle < kMaxIdleWindows;
       ++window_) {
    if (campaign_.windows[window_].end > campaign_.now) idle = run_window() ? 0 : idle + 1;
  }
  while (!endings_.empty()) end_next();

  std::size_t unreached = 0;
  for (const HostId host : waiting_.ids()) {
    const auto left = backlog_.of(host);
    if (left.empty()) continue;
    schedule_.left.insert(schedule_.left.end(), left.begin(), left.end());
    const std::size_t blockers = schedule_.blockers.size();
    list_blockers(host);
    unreached += schedule_.blockers.size() == blockers ? 1 : 0;
  }
  for (const Visit& visit : schedule_.visits) list_missed_deadlines(visit);
  schedule_.hosts_unreached = unreached;
  schedule_.subsumed = backlog_.subsumed();
  if (auto note = drainer_.spare_room().note()) schedule_.notes.push_back(std::move(*note));
  return std::move(schedule_);
}

}  // namespace berth
