#include "control/upgrade/visit_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/blocked.h"
#include "base/phrases.h"

namespace berth {
namespace {

using Moment = Gate::Moment;
using Outcome = VisitRecord::Outcome;
using StepState = StepRecord::State;

constexpr Millis kLookAtOverrunEvery = kMinute;

}  // namespace

VisitRun::VisitRun(Worksite& site, NextVisit next)
    : site_(site),
      visit_(site, std::move(next.visit)),
      drain_(std::move(next.drain)),
      awaited_(std::move(next.awaited)) {
  // What the gates told an earlier process may be long out of date.
  if ((visit_.stage == Stage::kStopping || visit_.stage == Stage::kUpgrading) && !visit_.has_begun())
    visit_.stage = Stage::kHolding;
}

void VisitRun::step() {
  if (stuck_ || site_.now() < next_look_) return;
  for (std::optional<Stage> before; before != visit_.stage;) {
    before = visit_.stage;
    try {
      advance();
      visit_.end_silence();
    } catch (const PlatformError& error) {
      bear(error, true);
    } catch (const RemoteError& error) {
      bear(error, false);
    }
  }
  next_look_ = site_.now() + (visit_.stage == Stage::kEnded ? kLookAtOverrunEvery : site_.settings.poll_ms);
}

void VisitRun::advance() {
  if (visit_.stage <= Stage::kStopping) {
    if (const auto why = visit_.held_back()) {
      visit_.cancel(*why);
      return;
    }
  }
  // In the order of Stage.
  static constexpr std::array kWork{&VisitRun::wake,   &VisitRun::admit,    &VisitRun::drain,
                                    &VisitRun::hold,   &VisitRun::stop_vms, &VisitRun::upgrade,
                                    &VisitRun::reboot, &VisitRun::check,    &VisitRun::restore,
                                    &VisitRun::soak,   &VisitRun::sleep,    &VisitRun::follow_overrun};
  (this->*kWork.at(static_cast<std::size_t>(visit_.stage)))();
}

// Firmware may cut a host off for a while, and a reboot does, so those have limits of their own.
void VisitRun::bear(const RemoteError& error, bool platform) {
  const std::string gate = gates_.take_culprit();
  const std::string why = error.what();
  if (visit_.stage == Stage::kEnded) return;
  if (visit_.awaits_boot() && !platform) {
    if (visit_.waited() > site_.settings.boot_timeout_ms)
      visit_.fail(fmt::format("it is not back {} after its reboot ({})",
                              duration_text(site_.settings.boot_timeout_ms), why));
    return;
  }
  visit_.tell("in doubt: " + why);
  if (platform && site_.expects_silence()) visit_.end_silence();
  const Millis silence = visit_.note_silence();
  if (const StepRecord* step = commands_.in_flight(); step != nullptr && visit_.stage == Stage::kUpgrading) {
    commands_.fail_if_overrun(*step);
    return;
  }
  if (silence < site_.settings.patience_ms) return;

  if (!gate.empty())
    visit_.halt(fmt::format("the gate {} cannot tell whether {} is healthy: {}", gate, visit_.host, why));
  if (platform) site_.stop(why, true);
  if (visit_.stage <= Stage::kStopping) {
    visit_.cancel(why);
  } else if (visit_.stage == Stage::kUpgrading) {
    visit_.cancel_waiting(why);
    visit_.end_silence();
  } else if (platform || visit_.stage == Stage::kRestoring || visit_.stage == Stage::kSleeping) {
    site_.stop(fmt::format("the visit to {} cannot be finished: {}", visit_.host, why), true);
    stuck_ = true;
  } else {
    visit_.fail("its health is unknown: " + why);
    visit_.halt(fmt::format("the health of {} is unknown: {}", visit_.host, why));
  }
}

void VisitRun::wake() {
  if (waits_for_moves()) return;
  const HostState state = host_state();
  const std::shared_ptr<Power>& power = site_.parts.cluster.power;
  if (is_up(state)) {
    visit_.was_closed = state == HostState::kMaintenance;  // A host that is off does not show that.
    visit_.enter(Stage::kAdmitting);
  } else if (state == HostState::kOff && visit_.next_try() == 1) {
    submit(ActionType::kPowerOn, "it is to be upgraded", host_spec().boot_ms);
  } else if (state == HostState::kOff && !(power && power->is_on(visit_.host) == true)) {
    visit_.cancel(with_trouble("it was not woken"));
  } else {
    visit_.was_closed = false;
    visit_.fail(with_trouble("it did not wake"));
  }
}

// Whatever can be found wrong without moving a VM is found here.
void VisitRun::admit() {
  if (!versions_read_) {
    if (site_.parts.hosts.boot_id(visit_.host) == site_.settings.own_boot_id && visit_.reboots()) {
      site_.parts.agenda.runs_on(visit_.host);
      visit_.cancel(kRunsBerth);
      return;
    }
    commands_.skip_present_versions();
    versions_read_ = true;
  }
  if (std::ranges::count(visit_.steps, StepState::kDone, &StepRecord::state) == std::ssize(visit_.steps)) {
    visit_.outcome = Outcome::kUpgraded;
    visit_.detail = "it needed nothing";
    visit_.enter(Stage::kRestoring);
  } else if (const auto unapproved = unapproved_move()) {
    visit_.cancel(*unapproved);
  } else if (gates_.pass(Moment::kBefore)) {
    const std::optional<std::string> why = outages_.objection();
    why ? visit_.cancel(*why) : visit_.enter(Stage::kDraining);
  }
}

std::optional<std::string> VisitRun::unapproved_move() {
  for (const NamedAction& action : drain_) {
    const SnapshotVm* vm = site_.find_vm(action.vm);
    if (vm != nullptr && vm->spec.automation == Automation::kAdvise &&
        !site_.options.moves.approved_vms.contains(action.vm))
      return fmt::format("{} moves only with a person's approval; add --approve {}", vm->spec.label(),
                         action.vm);
  }
  return std::nullopt;
}

void VisitRun::drain() {
  if (waits_for_moves()) return;
  if (!drain_.empty()) {
    site_.moves.submit(visit_.host, std::exchange(drain_, {}));
    return;
  }
  visit_.require_up();
  if (host_state() == HostState::kOn) {
    if (visit_.next_try() > kMostTries) {
      visit_.cancel(with_trouble("it could not be closed"));
    } else {
      submit(ActionType::kClose, "it is to be upgraded");
    }
    return;
  }

  std::vector<const SnapshotVm*> left = site_.running_on(visit_.host);
  std::erase_if(left, [this](const SnapshotVm* vm) {
    const auto outage = std::ranges::find(visit_.outages, vm->spec.name, &OutageRecord::vm);
    return outage != visit_.outages.end() && outage->state <= OutageRecord::State::kStopping;
  });
  if (left.empty()) {
    visit_.enter(Stage::kHolding);
    return;
  }
  const auto is_awaited = [this](const SnapshotVm* vm) { return awaited_.contains(vm->spec.name); };
  if (std::ranges::all_of(left, is_awaited) && visit_.waited() < site_.settings.exit_wait_ms) {
    visit_.tell(fmt::format("waiting for {} to end", labels_of(left)));
    return;
  }
  // Room is only known once all else is at rest.
  if (!site_.moves.idle() || std::ranges::any_of(left, &SnapshotVm::moving)) return;
  std::vector<NamedAction> actions = site_.moves.evacuation(site_.view(), site_.find_host(visit_.host));
  if (actions.empty() || ++evacuations_ > kMostTries) {
    visit_.cancel(with_trouble(fmt::format("{} could not be moved off it", labels_of(left))));
  } else {
    site_.moves.submit(visit_.host, std::move(actions));
  }
}

void VisitRun::hold() {
  if (!gates_.pass(Moment::kBefore)) return;
  std::optional<std::string> why = site_.objection_to_absence(visit_.host);
  if (!why) why = outages_.objection();
  if (why) {
    visit_.cancel(*why);
    return;
  }
  gates_.hold();
  visit_.enter(Stage::kStopping);
}

void VisitRun::stop_vms() {
  if (outages_.take_down()) visit_.enter(Stage::kUpgrading);
}

void VisitRun::check() {
  if (!commands_.read_back()) return;
  visit_.require_up();
  if (!gates_.pass(Moment::kAfter)) return;
  visit_.outcome = Outcome::kUpgraded;
  visit_.enter(Stage::kRestoring);
}

// Neither the gates nor the VMs wait for the other, if one cannot be reached.
void VisitRun::restore() {
  const std::exception_ptr unreleased = gates_.release();
  if (waits_for_moves()) return;
  if (!visit_.in_repair) {
    if (!outages_.bring_back()) return;
    reopen();
  } else if (host_state() == HostState::kOn && visit_.next_try() <= kMostTries) {
    submit(ActionType::kClose, "it is in repair");
    return;
  }
  if (unreleased) std::rethrow_exception(unreleased);

  visit_.ended = site_.now();
  const bool upgraded = visit_.outcome == Outcome::kUpgraded;
  const bool soaks =
      upgraded && site_.settings.soak_ms > 0 && std::ranges::any_of(visit_.steps, &StepRecord::canary);
  visit_.enter(soaks ? Stage::kSoaking : Stage::kSleeping);
  if (visit_.in_repair) return;
  visit_.tell(fmt::format(
      "{}{}{}", upgraded ? "upgraded, and " : "", visit_.was_closed ? "left as it was" : "back in service",
      soaks ? "; it is a canary, and soaks for " + duration_text(site_.settings.soak_ms) : ""));
}

void VisitRun::reopen() {
  if (visit_.was_closed) return;
  visit_.save();  // It checks the lease.
  try {
    if (site_.parts.cluster.maintenance) site_.parts.cluster.maintenance->open(visit_.host);
  } catch (const RemoteError& error) {
    if (error.kind() != RemoteError::Kind::kRefused) throw;
    site_.warn(error.what());
    visit_.was_closed = true;
  }
  site_.parts.journal.mark_open(visit_.host);
  site_.look_again();
}

void VisitRun::soak() {
  if (site_.now() < visit_.ended.value_or(0) + site_.settings.soak_ms || shares_host()) {
    visit_.wait_anew();
    return;
  }
  // Someone who has switched it off meanwhile has left nothing to ask.
  if (host_state() != HostState::kOff) {
    visit_.require_up();
    // One that crashed and came back would pass its gates.
    if (is_latest_visit() && !visit_.boot_id.empty() &&
        site_.parts.hosts.boot_id(visit_.host) != visit_.boot_id) {
      visit_.fail("it rebooted during its soak");
      return;
    }
    if (!gates_.pass(Moment::kAfter)) return;
  }
  visit_.tell("has passed its soak");
  visit_.enter(Stage::kSleeping);
}

void VisitRun::sleep() {
  if (visit_.asleep && !visit_.in_repair && !shares_host()) {
    if (waits_for_moves()) return;
    const HostState state = host_state();
    if (state == HostState::kOn && site_.running_on(visit_.host).empty() && visit_.next_try() == 1) {
      submit(ActionType::kPowerOff, "it was woken only for its upgrade", host_spec().shutdown_ms());
      return;
    }
    if (is_up(state)) visit_.tell(with_trouble("is left on"));
  }
  visit_.enter(Stage::kEnded);
}

void VisitRun::extend_window(Millis end) {
  if (!visit_.is_busy() || end <= visit_.window_end) return;
  visit_.window_end = end;
  visit_.save();
}

void VisitRun::clear_repair() {
  if (site_.find_host(visit_.host)) {
    require_mended();
  } else {
    visit_.was_closed = true;  // It has left the cluster.
    for (StepRecord& step : visit_.steps) step.state = step.in_flight() ? StepState::kFailed : step.state;
  }
  visit_.in_repair = false;
  visit_.detail += fmt::format(" (cleared by {})", site_.options.run_by);
  visit_.enter(Stage::kRestoring);
}

void VisitRun::require_mended() {
  commands_.follow_overrun();
  if (const StepRecord* step = commands_.in_flight())
    throw Blocked(fmt::format("{} is still running on {}; wait for it to end", step->title(), visit_.host));
  if (host_state() == HostState::kFailed)
    throw Blocked(visit_.host + " does not answer; bring it back first");
  if (site_.options.despite_gates || !is_up(host_state())) return;
  if (const auto why = gates_.objection(Moment::kAfter))
    throw Blocked(fmt::format("{} stays in repair, as {}; --force opens it even so", visit_.host, *why));
}

bool VisitRun::holds_others_back() const {
  const Stage stage = visit_.stage;
  return visit_.is_in_doubt() || stage == Stage::kAdmitting || stage == Stage::kHolding ||
         stage == Stage::kStopping || (stage == Stage::kDraining && !drain_.empty());
}

void VisitRun::submit(ActionType type, const char* reason, Millis estimate_ms) {
  site_.moves.submit(visit_.host,
                     {{.type = type, .host = visit_.host, .reason = reason, .estimate_ms = estimate_ms}});
}

bool VisitRun::waits_for_moves() {
  if (!site_.moves.serves(visit_.host)) return false;
  stuck_ = site_.moves_stuck && visit_.stage >= Stage::kRestoring;
  return true;
}

bool VisitRun::shares_host() const {
  return std::ranges::any_of(site_.record.visits, [this](const VisitRecord& other) {
    return other.host == visit_.host && other.number != visit_.number && other.is_busy();
  });
}

bool VisitRun::is_latest_visit() const {
  return std::ranges::none_of(site_.record.visits, [this](const VisitRecord& other) {
    return other.host == visit_.host && other.number > visit_.number;
  });
}

std::string VisitRun::with_trouble(const std::string& text) const {
  const std::string trouble = site_.moves.trouble(visit_.host);
  return trouble.empty() ? text : fmt::format("{} ({})", text, trouble);
}

}  // namespace berth
