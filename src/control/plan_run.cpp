#include "control/plan_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "control/needless_move.h"

namespace berth {
namespace {

using Finding = Report::Finding;

constexpr Millis kRound = kSecond;
// Following a host that is switching takes a whole snapshot.
constexpr Millis kPowerLookEvery = 3 * kSecond;
constexpr int kMaxFailedLooks = 3;
// A Proxmox node gives up passing a request on to another after 30 seconds.
constexpr Millis kLostRequestLife = 40 * kSecond;
// By then an earlier process has surely sent what it journalled, or died.
constexpr Millis kLongestSending = 10 * kMinute;

template <typename IdType>
IdType number_for(const std::string& name, std::map<std::string, IdType>& numbers,
                  IdVector<IdType, std::string>& names) {
  if (name.empty()) return {};
  const auto [entry, is_new] = numbers.try_emplace(name, names.size());
  if (is_new) names.add(name);
  return entry->second;
}

}  // namespace

PlanRun::PlanRun(const Cluster& cluster, RunJournal& journal, ApplySettings settings, RunRecord record,
                 RunOptions options)
    : cluster_(cluster),
      journal_(journal),
      settings_(std::move(settings)),
      record_(std::move(record)),
      options_(std::move(options)),
      driver_(cluster, journal, record_.copying,
              [this](const std::string& host) { return view().state_of(host); }),
      load_(cluster, options_.measured_hosts, record_.actions),
      executor_(*this, *this, settings_.limits) {
  std::vector<Progress> progress;
  for (const ActionRecord& action : record_.actions) {
    const Millis sent_by = std::min(options_.clock(), action.asked.value_or(0) + kLongestSending);
    if (under_way(action.state)) watches_[progress.size()] = {.may_begin_until = sent_by + kLostRequestLife};
    progress.push_back({is_fulfilled(action) ? ActionState::kSucceeded : action.state, action.attempts});
  }
  executor_.resume(numbered_plan(), progress, options_.clock());
}

Plan PlanRun::numbered_plan() {
  std::map<std::string, HostId> hosts;
  std::map<std::string, VmId> vms;
  Plan plan;
  for (const ActionRecord& record : record_.actions) {
    const NamedAction& action = record.action;
    plan.actions.push_back({.type = action.type,
                            .vm = number_for(action.vm, vms, vm_names_),
                            .from = number_for(action.from, hosts, host_names_),
                            .host = number_for(action.host, hosts, host_names_),
                            .estimate_ms = action.estimate_ms,
                            .after = action.after,
                            .platform_chooses = action.platform_chooses});
  }
  return plan;
}

NamedAction PlanRun::named(const Action& action) const {
  return {.type = action.type,
          .vm = action.vm ? vm_names_[action.vm] : "",
          .from = action.from ? host_names_[action.from] : "",
          .host = host_names_[action.host],
          .platform_chooses = action.platform_chooses};
}

FreshView& PlanRun::view() {
  if (view_) return *view_;
  std::vector<std::string> warnings;
  FreshView& view = view_.emplace(cluster_.inventory->snapshot(Inventory::Look::kQuick, warnings));
  for (const std::string& warning : warnings) {
    if (snapshot_warnings_.insert(warning).second) warn(warning);
  }
  for (const auto& [index, watch] : watches_) view.expect(record_.actions[index].action);
  return view;
}

bool PlanRun::is_done(const Action& action) {
  const NamedAction subject = named(action);
  return view().is_done(subject) || has_lost_its_vm(subject, view());
}

std::optional<std::string> PlanRun::fault(const Action& action) {
  const NamedAction subject = named(action);
  if (auto lacking = driver_.lack(subject)) return lacking;
  if (view().needs_approval(subject) && !options_.approved_vms.contains(subject.vm))
    return subject.vm + " moves only with a person's approval, which berth apply --approve gives";
  if (auto fault = view().fault(subject, record_.spare_hosts)) return fault;
  return load_.fault(view(), subject);
}

void PlanRun::expect(const Action& action, Millis /*now*/) { view().expect(named(action)); }

void PlanRun::record(Millis time, ActionId id, const Action& /*action*/, ActionState state,
                     std::string_view detail) {
  const std::size_t index = id.index();
  ActionRecord& record = record_.actions[index];
  // The executor doubts an action that is overdue by its own clock, but each is asked about every round.
  if (state == ActionState::kUnknown && !watches_.at(index).silent_since) return;
  if (state == record.state) return;
  if (record.state == ActionState::kWaiting && state == ActionState::kRunning) {
    ++record.attempts;
    record.handle.clear();
    record.asked = time;
  }
  // The executor takes a move without a VM for a success, so that it starts what waits for it.
  if (state == ActionState::kSucceeded && !under_way(record.state) &&
      has_lost_its_vm(record.action, view())) {
    state = ActionState::kSkipped;
    detail = kVmIsGone;
  }
  record.state = state;
  record.detail = detail;
  record.changed = time;
  journal_.save(record_, index);
  if (under_way(state)) {
    watches_.try_emplace(index);
  } else {
    watches_.erase(index);
  }
  if (state == ActionState::kFailed) ++failures_;
  if (options_.on_news) options_.on_news(index, record, std::nullopt);
}

Millis PlanRun::tick() {
  view_.reset();
  follow_all();
  Step step;
  executor_.absorb(std::exchange(reports_, {}), options_.clock(), step);
  if (failures_ >= settings_.max_failures && record_.count(ActionState::kWaiting) > 0) {
    halt({Halt::Cause::kFailures, count_text(failures_, "action") + " failed"});
    drop_waiting("too many actions failed before it");
  }
  if (!may_start()) return kRound;

  step.commands.clear();
  executor_.start_ready(options_.clock(), step);
  for (const PlatformCommand& command : step.commands) start(command.id.index());
  return step.commands.empty() && executor_.idle() ? 0 : kRound / 4;
}

bool PlanRun::ended() const {
  const auto followed = [](const auto& entry) { return !entry.second.given_up; };
  return executor_.idle() || (halt_ && reports_.empty() && std::ranges::none_of(watches_, followed));
}

bool PlanRun::sits_out_blackout() {
  if (!options_.waits_out_blackouts || !watches_.empty()) return false;
  const std::optional<Millis> longest = executor_.startable();
  return longest && is_held_back(*longest) && !halt_;
}

// A failure of the platform outranks any other cause, since it leaves the outcome in doubt.
void PlanRun::halt(Halt why) {
  if (!halt_ || (why.cause == Halt::Cause::kRemote && halt_->cause != why.cause)) halt_ = std::move(why);
}

void PlanRun::drop_waiting(const std::string& why) {
  halt({Halt::Cause::kAsked, why});
  executor_.skip_waiting(options_.clock(), why);
}

void PlanRun::follow_all() {
  for (auto& [index, watch] : watches_) {
    const bool reported = std::ranges::count(reports_, ActionId(index), &Report::id) > 0;
    if (reported || watch.given_up || options_.clock() < watch.next_look) continue;
    std::optional<Report> report;
    try {
      report = follow(index);
      watch.silent_since.reset();
    } catch (const RemoteError& error) {
      report = lose_contact(index, error);
    }
    if (report) reports_.push_back(std::move(*report));
  }
}

Millis PlanRun::time_allowed(const ActionRecord& record) const {
  const Millis generous = 3 * record.action.estimate_ms;
  return record.action.type == ActionType::kMigrate ? std::max(generous, settings_.migration_timeout_ms)
                                                    : generous + settings_.limits.patience_ms;
}

std::optional<Report> PlanRun::follow(std::size_t index) {
  ActionRecord& record = record_.actions[index];
  Watch& watch = watches_.at(index);
  const Millis late_by = options_.clock() - record.asked.value_or(0) - time_allowed(record);
  Sighting sighting = driver_.follow(record, late_by > 0);
  const bool may_yet_begin =
      record.action.type == ActionType::kMigrate && options_.clock() < watch.may_begin_until;
  if (sighting.finding == Finding::kNeverStarted && may_yet_begin)
    return Report{ActionId(index), Finding::kStillRunning};
  if (sighting.finding == Finding::kStillRunning) {
    if (record.action.type == ActionType::kMigrate) {
      press(index, late_by);
    } else {
      watch.next_look = options_.clock() + kPowerLookEvery;
    }
    if (options_.on_news && sighting.progress) options_.on_news(index, record, sighting.progress);
    const bool is_new = std::exchange(watch.stall, sighting.stall) != sighting.stall;
    if (is_new && !sighting.stall.empty() && options_.on_warning) options_.on_warning(sighting.stall);
  }
  // These reach the journal along with the state.
  record.refused = sighting.refused;
  if (!sighting.arrived_on.empty()) record.action.host = sighting.arrived_on;
  if (sighting.finding == Finding::kFailed && watch.abort_asked) {
    const std::string why =
        late_by > 0 ? "aborted after " + duration_text(time_allowed(record)) : "aborted on request";
    sighting.detail = sighting.detail.empty() ? why : why + ": " + sighting.detail;
  }
  return Report{ActionId(index), sighting.finding, std::move(sighting.detail)};
}

// Aborts a migration that is late or unwanted, and in the end stops waiting for one that will not end.
void PlanRun::press(std::size_t index, Millis late_by) {
  const ActionRecord& record = record_.actions[index];
  Watch& watch = watches_.at(index);
  if (late_by > std::max(time_allowed(record), settings_.limits.patience_ms)) {
    watch.given_up = true;
    halt(
        {Halt::Cause::kRemote, fmt::format("the migration of {} neither ends nor can be aborted{}",
                                           record.action.vm, watch.stall.empty() ? "" : ": " + watch.stall)});
  }
  if (watch.abort_asked || (late_by <= 0 && !aborting_)) return;
  try {
    watch.abort_asked = driver_.abort(record);
    if (!watch.abort_asked)
      warn(fmt::format("the migration of {} cannot safely be aborted now, so it goes on", record.action.vm));
  } catch (const RemoteError& error) {
    warn(error.what());
  }
}

std::optional<Report> PlanRun::lose_contact(std::size_t index, const RemoteError& error) {
  Watch& watch = watches_.at(index);
  const Millis now = options_.clock();
  warn(error.what());
  const Millis silent_since = watch.silent_since.value_or(now);
  watch.silent_since = silent_since;
  if (error.kind() == RemoteError::Kind::kDenied || now - silent_since >= settings_.lost_contact_ms) {
    watch.given_up = true;
    halt({Halt::Cause::kRemote, error.what()});
  }
  // The executor may have doubted it already, when that was not worth a record.
  record(now, ActionId(index), {}, ActionState::kUnknown, error.what());
  return Report{ActionId(index), Finding::kLostTrack};
}

bool PlanRun::is_held_back(Millis estimate_ms) {
  if (options_.is_interrupted && options_.is_interrupted()) halt({Halt::Cause::kAsked, "interrupted"});
  if (halt_ || !settings_.blackout_at) return halt_.has_value();
  std::optional<std::string> blackout = settings_.blackout_at(options_.clock());
  if (!blackout) blackout = settings_.blackout_at(options_.clock() + estimate_ms);
  if (!blackout) return false;
  const std::string reason = "the next action would run in the blackout " + *blackout;
  options_.waits_out_blackouts ? warn(reason + ", so it waits") : halt({Halt::Cause::kBlackout, reason});
  return true;
}

bool PlanRun::may_start() {
  const std::optional<Millis> longest = executor_.startable();
  const auto in_doubt = [](const auto& entry) { return entry.second.silent_since.has_value(); };
  if (!longest || is_held_back(*longest) || std::ranges::any_of(watches_, in_doubt)) return false;
  try {
    view_.reset();
    if (load_.consult_history(view(), record_.actions, options_.clock())) view_.reset();
    view();
    failed_looks_ = 0;
  } catch (const RemoteError& error) {
    warn(error.what());
    if (error.did_nothing() || ++failed_looks_ == kMaxFailedLooks) halt({Halt::Cause::kRemote, error.what()});
    return false;
  }
  // Looking can take a while.
  return !is_held_back(*longest);
}

void PlanRun::start(std::size_t index) {
  ActionRecord& record = record_.actions[index];
  // So can the earlier starts of this round, and they may have shown that the credential is no good.
  if (is_held_back(record.action.estimate_ms)) {
    reports_.push_back({ActionId(index), Finding::kNeverStarted});
    return;
  }
  try {
    record.handle = driver_.start(record);
    journal_.save(record_, index);
  } catch (const RemoteError& error) {
    // The failure may have taken long, and this round's next request needs the lease.
    journal_.save(record_, index);
    // It may have started, and later rounds find out.
    if (!error.did_nothing()) {
      watches_.at(index).may_begin_until = options_.clock() + kLostRequestLife;
      warn(error.what());
      return;
    }
    if (record.action.type == ActionType::kPowerOff) journal_.mark_switched_off(record.action.host, false);
    // A denied action waits for a better credential. A refusal at the door, as for a lock or lost quorum,
    // says nothing lasting about the VM and its target.
    const bool denied = error.kind() == RemoteError::Kind::kDenied;
    reports_.push_back({ActionId(index), denied ? Finding::kNeverStarted : Finding::kFailed, error.what()});
    if (denied) halt({Halt::Cause::kRemote, error.what()});
  }
}

void PlanRun::warn(const std::string& text) {
  if (std::exchange(last_warning_, text) != text && options_.on_warning) options_.on_warning(text);
}

}  // namespace berth
