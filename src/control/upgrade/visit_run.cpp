#include "control/upgrade/visit_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <exception>
#include <utility>

#include "base/blocked.h"
#include "base/phrases.h"
#include "fleet/fit.h"

namespace berth {
namespace {

using Moment = Gate::Moment;
using Outcome = VisitRecord::Outcome;
using StepState = StepRecord::State;
using OutageState = OutageRecord::State;

constexpr int kMostTries = 3;
// A guest that is still booting misses the first request.
constexpr Millis kAskGuestEvery = kMinute;
constexpr Millis kLookAtOverrunEvery = kMinute;
// From here on, a shell's statuses stand for signals, which is how a reboot ends its own command.
constexpr int kFirstSignalStatus = 128;

// For what is not as it should be, but may be in a moment.
[[noreturn]] void doubt(const std::string& host, const std::string& finding) {
  throw RemoteError(RemoteError::Kind::kBroken, host, finding);
}

HostId host_in(const Snapshot& snapshot, const std::string& name) {
  for (const HostId host : snapshot.hosts.ids()) {
    if (snapshot.hosts[host].spec.name == name) return host;
  }
  return {};
}

std::string labels_of(const std::vector<const SnapshotVm*>& vms) {
  std::vector<std::string> labels;
  labels.reserve(vms.size());
  for (const SnapshotVm* vm : vms) labels.push_back(vm->spec.label());
  return list_text(labels);
}

std::string exit_text(const JobStatus& job) {
  return fmt::format("ended with status {}{}{}", job.status, job.last_words.empty() ? "" : ": ",
                     job.last_words);
}

}  // namespace

Worksite::Worksite(RolloutParts given_parts, RolloutSettings given_settings, RolloutOptions given_options,
                   CampaignRecord given_record)
    : parts(std::move(given_parts)),
      settings(std::move(given_settings)),
      options(std::move(given_options)),
      record(std::move(given_record)),
      moves(parts.cluster, parts.journal, options.apply, settings.moves, options.moves) {}

void Worksite::warn(const std::string& text) const {
  if (options.moves.on_warning) options.moves.on_warning(text);
}

void Worksite::stop(const std::string& why, bool remote) {
  if (stop_reason.empty() || (remote && !stopped_by_remote)) stop_reason = why;
  stopped_by_remote = stopped_by_remote || remote;
}

std::optional<std::string> Worksite::blackout(Millis length) const {
  if (!options.apply.blackout_at) return std::nullopt;
  std::optional<std::string> found = options.apply.blackout_at(now());
  return found ? found : options.apply.blackout_at(now() + length);
}

const Snapshot& Worksite::view() {
  if (view_) return *view_;
  try {
    std::vector<std::string> warnings;
    return view_.emplace(parts.cluster.inventory->snapshot(Inventory::Look::kQuick, warnings));
  } catch (const RemoteError& error) {
    throw PlatformError(error);
  }
}

std::set<std::string> Worksite::hosts_down(const Snapshot& snapshot, VisitRecord::Stage from) const {
  std::set<std::string> listed;
  std::set<std::string> down;
  for (const SnapshotHost& host : snapshot.hosts) {
    listed.insert(host.spec.name);
    if (host.state == HostState::kFailed) down.insert(host.spec.name);
  }
  for (const VisitRecord& visit : record.visits) {
    if ((visit.in_repair && listed.contains(visit.host)) || (visit.is_busy() && visit.stage >= from))
      down.insert(visit.host);
  }
  return down;
}

VisitRun::VisitRun(Worksite& site, NextVisit next)
    : site_(site),
      visit_(std::move(next.visit)),
      drain_(std::move(next.drain)),
      awaited_(std::move(next.awaited)),
      since_(site.now()) {
  // What the gates told an earlier process may be long out of date.
  if ((visit_.stage == Stage::kStopping || visit_.stage == Stage::kUpgrading) && !has_begun())
    visit_.stage = Stage::kHolding;
}

void VisitRun::step() {
  if (stuck_ || site_.now() < next_look_) return;
  for (std::optional<Stage> before; before != visit_.stage;) {
    before = visit_.stage;
    try {
      advance();
      silent_since_.reset();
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
    if (const auto why = held_back()) {
      cancel(*why);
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
  const std::string gate = std::exchange(gate_asked_, "");
  const std::string why = error.what();
  if (visit_.stage == Stage::kEnded) return;
  if (visit_.stage == Stage::kRebooting && !visit_.reboot_marker.empty() && !platform) {
    if (waited() > site_.settings.boot_timeout_ms)
      fail(fmt::format("it is not back {} after its reboot ({})",
                       duration_text(site_.settings.boot_timeout_ms), why));
    return;
  }
  tell("in doubt: " + why);
  if (const auto step = std::ranges::find_if(visit_.steps, &StepRecord::in_flight);
      step != visit_.steps.end() && visit_.stage == Stage::kUpgrading) {
    silent_since_ = silent_since_.value_or(site_.now());
    fail_if_overrun(*step);
    return;
  }
  silent_since_ = silent_since_.value_or(site_.now());
  if (site_.now() - *silent_since_ < site_.settings.patience_ms) return;

  if (!gate.empty())
    halt(fmt::format("the gate {} cannot tell whether {} is healthy: {}", gate, visit_.host, why));
  if (platform) site_.stop(why, true);
  if (visit_.stage <= Stage::kStopping) {
    cancel(why);
  } else if (visit_.stage == Stage::kUpgrading) {
    cancel_waiting(why);
    silent_since_.reset();
  } else if (platform || visit_.stage == Stage::kRestoring || visit_.stage == Stage::kSleeping) {
    site_.stop(fmt::format("the visit to {} cannot be finished: {}", visit_.host, why), true);
    stuck_ = true;
  } else {
    fail("its health is unknown: " + why);
    halt(fmt::format("the health of {} is unknown: {}", visit_.host, why));
  }
}

void VisitRun::wake() {
  if (waits_for_moves()) return;
  const HostState state = host_state();
  const std::shared_ptr<Power>& power = site_.parts.cluster.power;
  if (is_up(state)) {
    switchings_ = 0;
    enter(Stage::kAdmitting);
  } else if (state == HostState::kOff && switchings_++ == 0) {
    site_.moves.submit(
        visit_.host, {{.type = ActionType::kPowerOn,
                       .host = visit_.host,
                       .reason = "it is to be upgraded",
                       .estimate_ms = site_.view().hosts[host_in(site_.view(), visit_.host)].spec.boot_ms}});
  } else if (state == HostState::kOff && !(power && power->is_on(visit_.host) == true)) {
    cancel(with_trouble("it was not woken"));
  } else {
    fail(with_trouble("it did not wake"));
  }
}

// Whatever can be found wrong without moving a VM is found here.
void VisitRun::admit() {
  if (const auto why = objection_to_drain()) {
    cancel(*why);
    return;
  }
  if (!versions_read_) {
    if (site_.parts.hosts.boot_id(visit_.host) == site_.settings.own_boot_id && reboots()) {
      site_.parts.agenda.runs_on(visit_.host);
      cancel(kRunsBerth);
      return;
    }
    skip_present_versions();
    versions_read_ = true;
  }
  if (std::ranges::count(visit_.steps, StepState::kDone, &StepRecord::state) == std::ssize(visit_.steps)) {
    visit_.outcome = Outcome::kUpgraded;
    visit_.detail = "it needed nothing";
    enter(Stage::kRestoring);
  } else if (gates_pass(Moment::kBefore)) {
    enter(Stage::kDraining);
  }
}

std::optional<std::string> VisitRun::objection_to_drain() {
  for (const NamedAction& action : drain_) {
    const SnapshotVm* vm = find_vm(action.vm);
    if (vm != nullptr && vm->spec.automation == Automation::kAdvise &&
        !site_.options.moves.approved_vms.contains(action.vm))
      return fmt::format("{} moves only with a person's approval; add --approve {}", vm->spec.label(),
                         action.vm);
  }
  for (const OutageRecord& outage : visit_.outages) {
    const SnapshotVm* vm = find_vm(outage.vm);
    if (vm == nullptr) continue;
    if (auto why = objection_to_stopping({.vm = outage.vm}, *vm)) return why;
  }
  return std::nullopt;
}

void VisitRun::skip_present_versions() {
  HostCommands& hosts = site_.parts.hosts;
  for (StepRecord& step : visit_.steps) {
    if (step.state != StepState::kWaiting) continue;
    hosts.prepare(visit_.host, step.type);
    if (hosts.version(visit_.host, step.type, step.version) != step.version) continue;
    step.state = StepState::kDone;
    step.canary = false;  // It shows nothing about the command.
    step.detail = "the host already had it";
    tell("already has " + step.title());
  }
  if (reboots()) hosts.prepare(visit_.host, "");
}

void VisitRun::drain() {
  if (waits_for_moves()) return;
  if (!drain_.empty()) {
    site_.moves.submit(visit_.host, std::exchange(drain_, {}));
    return;
  }
  const HostState state = host_state();
  if (!is_up(state)) doubt(visit_.host, "does not answer");
  if (state == HostState::kOn) {
    if (++closings_ > kMostTries) {
      cancel(with_trouble("it could not be closed"));
    } else {
      site_.moves.submit(
          visit_.host, {{.type = ActionType::kClose, .host = visit_.host, .reason = "it is to be upgraded"}});
    }
    return;
  }

  std::vector<const SnapshotVm*> left = running_vms();
  std::erase_if(left, [this](const SnapshotVm* vm) {
    const auto outage = std::ranges::find(visit_.outages, vm->spec.name, &OutageRecord::vm);
    return outage != visit_.outages.end() && outage->state <= OutageState::kStopping;
  });
  if (left.empty()) {
    enter(Stage::kHolding);
    return;
  }
  const auto is_awaited = [this](const SnapshotVm* vm) { return awaited_.contains(vm->spec.name); };
  if (std::ranges::all_of(left, is_awaited) && waited() < site_.settings.exit_wait_ms) {
    tell(fmt::format("waiting for {} to end", labels_of(left)));
    return;
  }
  // Room is only known once all else is at rest.
  if (!site_.moves.idle() || std::ranges::any_of(left, &SnapshotVm::moving)) return;
  std::vector<NamedAction> actions = site_.moves.evacuation(site_.view(), host_in(site_.view(), visit_.host));
  if (actions.empty() || ++evacuations_ > kMostTries) {
    cancel(with_trouble(fmt::format("{} could not be moved off it", labels_of(left))));
  } else {
    site_.moves.submit(visit_.host, std::move(actions));
  }
}

void VisitRun::hold() {
  if (!gates_pass(Moment::kBefore)) return;
  if (const auto why = crowding()) {
    cancel(*why);
    return;
  }
  for (const std::shared_ptr<Gate>& gate : site_.parts.gates) {
    gate_asked_ = gate->name();
    if (!visit_.holds.contains(gate->name()) && gate->needs_hold(visit_.host)) {
      visit_.holds.insert(gate->name());
      save();
    }
    if (visit_.holds.contains(gate->name())) gate->hold();
    gate_asked_.clear();
  }
  enter(Stage::kStopping);
}

void VisitRun::stop_vms() {
  std::vector<std::string> unready;
  for (OutageRecord& outage : visit_.outages) {
    take_down(outage);
    if (visit_.stage != Stage::kStopping) return;
    const bool rests = outage.state == OutageState::kStopped && outage.target.empty();
    if (!rests && outage.state != OutageState::kOver) unready.push_back(outage.vm);
    // Copying a disk may take long, and only the window limits it.
    if (outage.state == OutageState::kMoving) since_ = site_.now();
  }
  if (unready.empty()) {
    enter(Stage::kUpgrading);
  } else if (waited() > site_.settings.shutdown_timeout_ms) {
    cancel(fmt::format("{} did not shut down or start again within {}, and Berth forces no guest",
                       list_text(unready), duration_text(site_.settings.shutdown_timeout_ms)));
  }
}

void VisitRun::take_down(OutageRecord& outage) {
  if (outage.state == OutageState::kPlanned || outage.state == OutageState::kStopping) {
    const SnapshotVm* vm = find_vm(outage.vm);
    const bool here = vm != nullptr && vm->host == host_in(site_.view(), visit_.host);
    if (!is_up(host_state())) doubt(visit_.host, "does not answer");
    if (!here || (!vm->spec.active() && outage.state == OutageState::kPlanned)) {
      outage.state = OutageState::kOver;  // Berth did not stop it, and so will not start it.
    } else if (!vm->spec.active()) {
      outage.state = outage.target.empty() ? OutageState::kStopped : OutageState::kMoving;
    } else if (const auto why = objection_to_stopping(outage, *vm)) {
      cancel(*why);
      return;
    } else {
      tell("shutting down " + vm->spec.label());
      ask_to_stop(outage);
      return;
    }
    save();
  }
  if (outage.state == OutageState::kMoving) move_cold(outage);
  if (outage.state == OutageState::kStopped && !outage.target.empty()) bring_up(outage);
}

void VisitRun::ask_to_stop(OutageRecord& outage) {
  const bool is_first = std::exchange(outage.state, OutageState::kStopping) == OutageState::kPlanned;
  if (is_first) save();
  try {
    if (is_time_to_ask("stop " + outage.vm)) site_.parts.cluster.guests->stop(outage.vm, visit_.host);
  } catch (const RemoteError& error) {
    // A later request may be refused only because the first is being followed.
    if (!is_first || !error.did_nothing()) throw;
    outage.state = OutageState::kPlanned;
    cancel(error.what());
  }
}

std::optional<std::string> VisitRun::objection_to_stopping(const OutageRecord& outage, const SnapshotVm& vm) {
  if (!site_.parts.cluster.guests) return "the platform has no way to stop " + vm.spec.label();
  for (std::string name : {vm.spec.name, vm.spec.display_name}) {
    for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    if (site_.settings.own_names.contains(name)) return "Berth itself runs in " + vm.spec.label();
  }
  if (outage.target.empty()) return std::nullopt;
  const Snapshot& snapshot = site_.view();
  const HostId target = host_in(snapshot, outage.target);
  if (target && fits(Fleet(snapshot), VmId(&vm - &*snapshot.vms.begin()), target)) return std::nullopt;
  return fmt::format("{} can no longer take {}", outage.target, vm.spec.label());
}

void VisitRun::move_cold(OutageRecord& outage) {
  tell(fmt::format("moving {} to {}", outage.vm, outage.target));
  try {
    if (!site_.parts.cluster.guests->move_stopped(outage.vm, visit_.host, outage.target)) return;
    outage.state = OutageState::kStopped;
    save();
    site_.look_again();
  } catch (const RemoteError& error) {
    if (error.kind() != RemoteError::Kind::kRefused) throw;
    outage.target.clear();
    outage.state = OutageState::kStopped;
    visit_.stage == Stage::kStopping ? cancel(error.what()) : save();
  }
}

void VisitRun::bring_up(OutageRecord& outage) {
  const std::string& home = outage.target.empty() ? visit_.host : outage.target;
  const SnapshotVm* vm = find_vm(outage.vm);
  if (vm == nullptr) {
    // A host that does not answer may take its list of VMs with it.
    const HostId host = host_in(site_.view(), home);
    if (host && !is_up(site_.view().hosts[host].state)) return;
  } else if (!vm->spec.active()) {
    tell(fmt::format("starting {} on {}", vm->spec.label(), home));
    if (is_time_to_ask("start " + outage.vm)) site_.parts.cluster.guests->start(outage.vm, home);
    return;
  }
  outage.state = OutageState::kOver;
  save();
}

void VisitRun::upgrade() {
  for (StepRecord& step : visit_.steps) {
    if (step.in_flight()) {
      if (const auto failure = follow(step)) {
        fail(*failure);
        return;
      }
    }
    if (step.state == StepState::kWaiting) begin(step);
    if (step.in_flight()) fail_if_overrun(step);
    if (step.in_flight() || step.state == StepState::kWaiting || visit_.stage != Stage::kUpgrading) return;
  }
  if (std::ranges::count(visit_.steps, StepState::kRan, &StepRecord::state) == 0) {
    cancel(visit_.detail);
  } else {
    enter(reboots() ? Stage::kRebooting : Stage::kChecking);
  }
}

void VisitRun::begin(StepRecord& step) {
  std::optional<std::string> why = held_back();
  if (!why && false_starts_ >= kMostTries) why = step.title() + " could not be started";
  if (!why) {
    visit_.boot_id = site_.parts.hosts.boot_id(visit_.host);
    if (!confirm_empty()) return;
    why = held_back();  // Looking can take a while.
  }
  if (why) {
    cancel_waiting(*why);
    return;
  }
  step.state = StepState::kStarting;
  step.marker = new_marker();
  step.started = site_.now();
  save();
  tell("running " + step.title());
  site_.parts.hosts.start(job_of(step));
  step.state = StepState::kRunning;
  save();
}

// Returns why the step has failed, if it has. Saving that is left to the caller.
std::optional<std::string> VisitRun::follow(StepRecord& step) {
  const JobStatus job = site_.parts.hosts.look(job_of(step));
  if (job.stage == JobStatus::Stage::kRunning) {
    if (std::exchange(step.state, StepState::kRunning) == StepState::kStarting) save();
    return std::nullopt;
  }
  if (job.stage == JobStatus::Stage::kEnded && job.status == 0) {
    step.state = StepState::kRan;
    step.duration_ms = job.duration_ms;
    save();
    tell(fmt::format("{} ran for {}", step.title(), pause_text(job.duration_ms)));
    return std::nullopt;
  }
  // After a boot, a missing marker may be one that was wiped.
  if (job.stage == JobStatus::Stage::kNeverStarted && step.state == StepState::kStarting &&
      site_.parts.hosts.boot_id(visit_.host) == visit_.boot_id) {
    ++false_starts_;
    step.state = visit_.outcome == Outcome::kOpen ? StepState::kWaiting : StepState::kCancelled;
    step.started.reset();
    save();
    return std::nullopt;
  }
  step.state = StepState::kFailed;
  step.detail = job.stage == JobStatus::Stage::kEnded  ? exit_text(job)
                : job.stage == JobStatus::Stage::kLost ? "was cut short, and left no exit status"
                                                       : "has lost its marker, so its outcome is unknown";
  return step.title() + ' ' + step.detail;
}

void VisitRun::fail_if_overrun(const StepRecord& step) {
  const auto& timeouts = site_.settings.command_timeouts_ms;
  const auto limit = timeouts.find(step.type);
  const bool timed_out = limit != timeouts.end() && site_.now() - step.started.value_or(0) > limit->second;
  if (!timed_out && site_.now() <= visit_.window_end) return;
  fail(fmt::format("{} had not ended {}, and was left to run", step.title(),
                   timed_out ? "after " + duration_text(limit->second) : "when the window closed"));
}

// Leaving such durations out would teach the predictions that nothing overruns.
void VisitRun::follow_overrun() {
  for (StepRecord& step : visit_.steps) {
    if (!step.in_flight()) continue;
    if (const auto failure = follow(step)) {
      save();
      tell(*failure);
    }
  }
}

// Later upgrades may depend on earlier ones, so none is taken out of turn.
void VisitRun::cancel_waiting(const std::string& why) {
  for (StepRecord& step : visit_.steps) {
    if (step.state != StepState::kWaiting) continue;
    step.state = StepState::kCancelled;
    step.canary = false;
  }
  visit_.detail = why;
  if (visit_.outcome != Outcome::kOpen) return;
  save();
  if (has_begun()) tell("starting no more: " + why);
}

void VisitRun::reboot() {
  if (!visit_.reboot_marker.empty()) {
    await_boot();
    return;
  }
  if (site_.now() > visit_.window_end || site_.blackout(0)) {
    fail("its reboot is due, but the window has closed");
    return;
  }
  if (false_starts_ >= 2 * kMostTries) {
    fail("its reboot could not be started");
    return;
  }
  if (!gates_pass(Moment::kBefore)) return;
  visit_.boot_id = site_.parts.hosts.boot_id(visit_.host);
  if (visit_.boot_id == site_.settings.own_boot_id) {
    fail(fmt::format("its reboot is due, but {}", kRunsBerth));
    return;
  }
  if (!confirm_empty()) return;
  if (const auto why = crowding()) {
    tell("waiting to reboot: " + *why);
    return;
  }
  visit_.reboot_marker = new_marker();
  since_ = site_.now();
  silent_since_.reset();
  save();
  tell("rebooting");
  site_.parts.hosts.start({.host = visit_.host, .marker = visit_.reboot_marker});
}

void VisitRun::await_boot() {
  HostCommands& hosts = site_.parts.hosts;
  // Asked first, since a boot may wipe the marker.
  const JobStatus job = hosts.look({.host = visit_.host, .marker = visit_.reboot_marker});
  if (hosts.boot_id(visit_.host) != visit_.boot_id) {
    site_.look_again();
    if (!is_up(host_state())) doubt(visit_.host, "has booted, but the platform does not see it");
    enter(Stage::kChecking);
  } else if (job.stage == JobStatus::Stage::kNeverStarted) {
    ++false_starts_;
    visit_.reboot_marker.clear();
    save();
  } else if (job.stage == JobStatus::Stage::kEnded && job.status != 0 && job.status < kFirstSignalStatus) {
    fail("the reboot command " + exit_text(job));
  } else {
    doubt(visit_.host, "its boot id is still the same");
  }
}

void VisitRun::check() {
  for (StepRecord& step : visit_.steps) {
    if (step.state != StepState::kRan) continue;
    const std::string found = site_.parts.hosts.version(visit_.host, step.type, step.version);
    step.state = found == step.version ? StepState::kDone : StepState::kFailed;
    if (step.state == StepState::kFailed) {
      step.detail = fmt::format("ended well, but the version reads \"{}\"", found);
      fail(step.title() + ' ' + step.detail);
      return;
    }
    save();
  }
  if (!is_up(host_state())) doubt(visit_.host, "does not answer");
  if (!gates_pass(Moment::kAfter)) return;
  visit_.outcome = Outcome::kUpgraded;
  enter(Stage::kRestoring);
}

// Neither the gates nor the VMs wait for the other, if one cannot be reached.
void VisitRun::restore() {
  std::exception_ptr unreleased;
  for (const std::shared_ptr<Gate>& gate : site_.parts.gates) {
    if (!visit_.holds.contains(gate->name())) continue;
    try {
      gate->release();
      visit_.holds.erase(gate->name());
      save();
    } catch (const RemoteError&) {
      unreleased = std::current_exception();
    }
  }
  if (waits_for_moves()) return;
  if (!visit_.in_repair) {
    if (!restart_vms()) return;
    reopen();
  } else if (host_state() == HostState::kOn && ++closings_ <= kMostTries) {
    site_.moves.submit(visit_.host,
                       {{.type = ActionType::kClose, .host = visit_.host, .reason = "it is in repair"}});
    return;
  }
  if (unreleased) std::rethrow_exception(unreleased);

  visit_.ended = site_.now();
  const bool upgraded = visit_.outcome == Outcome::kUpgraded;
  const bool soaks =
      upgraded && site_.settings.soak_ms > 0 && std::ranges::any_of(visit_.steps, &StepRecord::canary);
  enter(soaks ? Stage::kSoaking : Stage::kSleeping);
  if (visit_.in_repair) return;
  tell(fmt::format("{}{}{}", upgraded ? "upgraded, and " : "",
                   visit_.was_closed ? "closed as before" : "back in service",
                   soaks ? "; it is a canary, and soaks for " + duration_text(site_.settings.soak_ms) : ""));
}

// The request cannot be taken back, and the guest may yet follow it. False while that is waited for.
bool VisitRun::settle_shutdown(OutageRecord& outage) {
  const SnapshotVm* vm = find_vm(outage.vm);
  const bool runs = vm != nullptr && vm->spec.active();
  if (runs && waited() < site_.settings.shutdown_timeout_ms) return false;
  if (runs)
    site_.warn(outage.vm + " was asked to shut down, and still runs; if it stops later, start it yourself");
  outage.target.clear();
  outage.state = runs ? OutageState::kOver : OutageState::kStopped;
  save();
  return true;
}

bool VisitRun::restart_vms() {
  std::vector<std::string> down;
  for (OutageRecord& outage : visit_.outages) {
    if (outage.state == OutageState::kStopping && !settle_shutdown(outage)) return false;
    try {
      if (outage.state == OutageState::kMoving) move_cold(outage);
      if (outage.state == OutageState::kStopped) bring_up(outage);
    } catch (const RemoteError& error) {
      if (!error.did_nothing()) throw;
      site_.warn(error.what());
    }
    if (outage.state == OutageState::kMoving) since_ = site_.now();
    if (outage.is_down()) down.push_back(outage.vm);
  }
  if (!down.empty() && waited() > 2 * site_.settings.shutdown_timeout_ms)
    fail(list_text(down) + " did not start again");
  return down.empty();
}

void VisitRun::reopen() {
  if (visit_.was_closed) return;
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
    since_ = site_.now();
    return;
  }
  // Someone who has switched it off meanwhile has left nothing to ask.
  if (const HostState state = host_state(); state != HostState::kOff) {
    if (!is_up(state)) doubt(visit_.host, "does not answer");
    if (!gates_pass(Moment::kAfter)) return;
  }
  tell("has passed its soak");
  enter(Stage::kSleeping);
}

void VisitRun::sleep() {
  if (visit_.asleep && !visit_.in_repair && !shares_host()) {
    if (waits_for_moves()) return;
    const HostState state = host_state();
    if (state == HostState::kOn && running_vms().empty() && switchings_++ == 0) {
      const HostSpec& host = site_.view().hosts[host_in(site_.view(), visit_.host)].spec;
      site_.moves.submit(visit_.host, {{.type = ActionType::kPowerOff,
                                        .host = visit_.host,
                                        .reason = "it was woken only for its upgrade",
                                        .estimate_ms = host.shutdown_ms()}});
      return;
    }
    if (is_up(state)) tell(with_trouble("is left on"));
  }
  enter(Stage::kEnded);
}

void VisitRun::extend_window(Millis end) {
  if (!visit_.is_busy() || end <= visit_.window_end) return;
  visit_.window_end = end;
  save();
}

void VisitRun::clear_repair() {
  if (host_in(site_.view(), visit_.host)) {
    follow_overrun();
    if (const auto step = std::ranges::find_if(visit_.steps, &StepRecord::in_flight);
        step != visit_.steps.end())
      throw Blocked(fmt::format("{} is still running on {}; wait for it to end", step->title(), visit_.host));
    if (host_state() == HostState::kFailed)
      throw Blocked(visit_.host + " does not answer; bring it back first");
  } else {
    visit_.was_closed = true;  // It has left the cluster.
    for (StepRecord& step : visit_.steps) step.state = step.in_flight() ? StepState::kFailed : step.state;
  }
  visit_.in_repair = false;
  visit_.detail += fmt::format(" (cleared by {})", site_.options.run_by);
  enter(Stage::kRestoring);
}

bool VisitRun::gates_pass(Moment moment) {
  for (const std::shared_ptr<Gate>& gate : site_.parts.gates) {
    gate_asked_ = gate->name();
    const std::optional<std::string> objection = gate->objection(visit_.host, moment);
    gate_asked_.clear();
    if (!objection) continue;
    const std::string why = fmt::format("the gate {} objects{}: {}", gate->name(),
                                        visit_.stage == Stage::kSoaking ? " after the soak" : "", *objection);
    if (waited() < gate->timeout_ms()) {
      tell("waiting, as " + why);
    } else if (visit_.stage <= Stage::kStopping) {
      cancel(why);
    } else {
      fail(why);
    }
    return false;
  }
  return true;
}

bool VisitRun::confirm_empty() {
  site_.look_again();
  const HostState state = host_state();
  if (!is_up(state)) doubt(visit_.host, "does not answer, so it may still run VMs");
  const std::vector<const SnapshotVm*> vms = running_vms();
  if ((state == HostState::kOn || !vms.empty()) && visit_.stage == Stage::kUpgrading && !has_begun()) {
    if (++false_starts_ < kMostTries) enter(Stage::kDraining);
    return false;
  }
  if (state == HostState::kOn) doubt(visit_.host, "has been opened again");
  if (!vms.empty()) doubt(visit_.host, "runs " + labels_of(vms));
  // Where only Berth knows that the host is closed, anyone else's migration may be bound for it.
  if (site_.parts.cluster.maintenance) return true;
  for (const SnapshotVm& vm : site_.view().vms) {
    if (vm.moving && !site_.moves.moves(vm.spec.name))
      doubt(visit_.host, vm.spec.label() + " is being moved, perhaps to it");
  }
  return true;
}

// Hosts may have failed since the visit was scheduled.
std::optional<std::string> VisitRun::crowding() {
  std::set<std::string> down = site_.hosts_down(site_.view(), Stage::kStopping);
  down.erase(visit_.host);
  if (down.size() < site_.settings.max_down) return std::nullopt;
  return fmt::format("max_down is {}, and already down: {}", site_.settings.max_down,
                     list_text({down.begin(), down.end()}));
}

std::optional<std::string> VisitRun::held_back() const {
  if (!site_.stopping().empty()) return site_.stopping();
  auto next = std::ranges::find(visit_.steps, StepState::kWaiting, &StepRecord::state);
  if (next == visit_.steps.end()) next = std::ranges::find(visit_.steps, StepState::kRan, &StepRecord::state);
  if (next == visit_.steps.end()) return std::nullopt;
  if (const auto blackout = site_.blackout(next->needs_ms))
    return fmt::format("{} would run in the blackout {}", next->title(), *blackout);
  const Millis left = visit_.window_end - site_.now();
  if (next->needs_ms <= left) return std::nullopt;
  return fmt::format("{} may need {}, and the window has {} left", next->title(),
                     duration_text(next->needs_ms),
                     duration_text(std::max<Millis>(left, 0) / kSecond * kSecond));
}

HostState VisitRun::host_state() {
  const HostId host = host_in(site_.view(), visit_.host);
  return host ? site_.view().hosts[host].state : HostState::kFailed;
}

std::vector<const SnapshotVm*> VisitRun::running_vms() {
  const HostId host = host_in(site_.view(), visit_.host);
  std::vector<const SnapshotVm*> vms;
  for (const SnapshotVm& vm : site_.view().vms) {
    if (vm.host == host && vm.spec.active()) vms.push_back(&vm);
  }
  return vms;
}

const SnapshotVm* VisitRun::find_vm(const std::string& id) {
  for (const SnapshotVm& vm : site_.view().vms) {
    if (vm.spec.name == id) return &vm;
  }
  return nullptr;
}

bool VisitRun::is_time_to_ask(const std::string& request) {
  const auto [last, is_new] = asked_.try_emplace(request, site_.now());
  if (!is_new && site_.now() - last->second < kAskGuestEvery) return false;
  last->second = site_.now();
  return true;
}

bool VisitRun::waits_for_moves() {
  if (!site_.moves.serves(visit_.host)) return false;
  stuck_ = site_.moves_stuck && visit_.stage >= Stage::kRestoring;
  return true;
}

bool VisitRun::has_begun() const {
  return std::ranges::any_of(visit_.steps, [](const StepRecord& step) { return step.started.has_value(); });
}

bool VisitRun::reboots() const {
  return std::ranges::any_of(visit_.steps, [](const StepRecord& step) {
    return step.reboot && (step.state == StepState::kWaiting || step.state == StepState::kRan);
  });
}

bool VisitRun::shares_host() const {
  return std::ranges::any_of(site_.record.visits, [this](const VisitRecord& other) {
    return other.host == visit_.host && other.number != visit_.number && other.is_busy();
  });
}

bool VisitRun::holds_others_back() const {
  const Stage stage = visit_.stage;
  return silent_since_ || stage == Stage::kAdmitting || stage == Stage::kHolding ||
         stage == Stage::kStopping || (stage == Stage::kDraining && !drain_.empty());
}

bool VisitRun::is_over() const {
  return visit_.stage == Stage::kEnded && std::ranges::none_of(visit_.steps, &StepRecord::in_flight);
}

std::string VisitRun::new_marker() const { return fmt::format("visit-{}-{}", visit_.number, site_.now()); }

std::string VisitRun::with_trouble(const std::string& text) const {
  const std::string trouble = site_.moves.trouble(visit_.host);
  return trouble.empty() ? text : fmt::format("{} ({})", text, trouble);
}

void VisitRun::enter(Stage stage) {
  visit_.stage = stage;
  visit_.changed = since_ = site_.now();
  silent_since_.reset();
  save();
}

void VisitRun::cancel(const std::string& why) {
  visit_.outcome = Outcome::kCancelled;
  cancel_waiting(why);
  site_.moves.withdraw(visit_.host);
  switchings_ = 0;
  enter(Stage::kRestoring);
  tell("cancelled: " + visit_.detail);
}

void VisitRun::fail(const std::string& why) {
  CampaignState& state = site_.record.state;
  const bool canary = std::ranges::any_of(
      visit_.steps, [](const StepRecord& step) { return step.canary && step.state != StepState::kWaiting; });
  if (std::exchange(visit_.outcome, Outcome::kFailed) != Outcome::kFailed) ++state.failures;
  if (state.halted.empty() && canary)
    state.halted = fmt::format("the canary {} failed: {}", visit_.host, why);
  if (state.halted.empty() && state.failures >= site_.settings.max_failures)
    state.halted =
        fmt::format("{} failed, the last being {}: {}", count_text(state.failures, "host"), visit_.host, why);
  visit_.in_repair = true;
  cancel_waiting(why);
  closings_ = 0;
  enter(Stage::kRestoring);
  tell("marked for repair: " + why);
}

void VisitRun::halt(const std::string& why) {
  if (!site_.record.state.halted.empty()) return;
  site_.record.state.halted = why;
  site_.stop(why, true);
  save();
}

void VisitRun::save() {
  site_.parts.journal.save(site_.record.state, &visit_);
  site_.record.visits.at(visit_.number - 1) = visit_;
}

void VisitRun::tell(const std::string& text) {
  if (told_.insert(text).second && site_.options.on_news) site_.options.on_news(visit_, text);
}

}  // namespace berth
