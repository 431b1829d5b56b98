#include "control/upgrade/visit_commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include "base/phrases.h"
#include "control/upgrade/version_order.h"

namespace berth {
namespace {

using Stage = VisitRecord::Stage;
using State = StepRecord::State;

// From here on, a shell's statuses stand for signals, which is how a reboot ends its own command.
constexpr int kFirstSignalStatus = 128;

std::string exit_text(const JobStatus& job) {
  return fmt::format("ended with status {}{}{}", job.status, job.last_words.empty() ? "" : ": ",
                     job.last_words);
}

void pass_over(StepRecord& step, std::string_view why) {
  step.state = State::kDone;
  step.canary = false;  // It shows nothing about the command.
  step.detail = why;
}

bool pass_over_if_downgrade(OpenVisit& visit, StepRecord& step, const std::string& present) {
  if (!is_plainly_later(present, step.version)) return false;
  pass_over(step, kWouldDowngrade);
  visit.tell(fmt::format("is already past {}, and keeps {}", step.title(), present));
  return true;
}

}  // namespace

// From the last, since a version that leads up to the present one would be a downgrade.
void VisitCommands::skip_present_versions() {
  HostCommands& hosts = site_.parts.hosts;
  std::set<std::string> reached;
  for (StepRecord& step : visit_.steps | std::views::reverse) {
    if (step.state == State::kDone) reached.insert(step.type);
    if (step.state != State::kWaiting) continue;
    if (reached.contains(step.type)) {
      pass_over(step, "the host already had a later version");
      visit_.tell("is already past " + step.title());
      continue;
    }
    hosts.prepare(visit_.host, step.type);
    const std::string present = hosts.version(visit_.host, step.type, step.version);
    if (present == step.version) {
      pass_over(step, "the host already had it");
      visit_.tell("already has " + step.title());
    } else if (!site_.settings.may_downgrade) {
      pass_over_if_downgrade(visit_, step, present);
    }
    if (step.state == State::kDone) reached.insert(step.type);
  }
  if (visit_.reboots()) hosts.prepare(visit_.host, "");
}

void VisitCommands::upgrade() {
  for (StepRecord& step : visit_.steps) {
    if (step.in_flight()) {
      if (const auto failure = follow(step)) {
        visit_.fail(*failure);
        return;
      }
    }
    if (step.state == State::kWaiting) begin(step);
    if (step.in_flight()) fail_if_overrun(step);
    if (step.in_flight() || step.state == State::kWaiting || visit_.stage != Stage::kUpgrading) return;
  }
  const auto has_run = [](const StepRecord& step) {
    return step.state == State::kRan || (step.state == State::kDone && !step.marker.empty());
  };
  if (std::ranges::none_of(visit_.steps, has_run)) {
    visit_.cancel(visit_.detail);
  } else {
    visit_.enter(visit_.reboots() ? Stage::kRebooting : Stage::kChecking);
  }
}

void VisitCommands::begin(StepRecord& step) {
  // This one may depend on them, or replace their versions.
  for (StepRecord& earlier : visit_.steps) {
    if (earlier.state == State::kRan && !earlier.reboot && !read_back(earlier)) return;
  }
  std::optional<std::string> why = visit_.held_back();
  if (!why && false_starts_ >= kMostTries) why = step.title() + " could not be started";
  if (!why) {
    // The host may have been upgraded by hand since it was admitted, which can be days ago.
    if (!site_.settings.may_downgrade &&
        pass_over_if_downgrade(visit_, step,
                               site_.parts.hosts.version(visit_.host, step.type, step.version))) {
      visit_.detail = step.detail;
      visit_.save();
      return;
    }
    visit_.boot_id = site_.parts.hosts.boot_id(visit_.host);
    if (!confirm_empty()) return;
    why = visit_.held_back();  // Looking can take a while.
  }
  if (why) {
    visit_.cancel_waiting(*why);
    return;
  }
  step.state = State::kStarting;
  step.marker = new_marker();
  step.started = site_.now();
  visit_.save();
  visit_.tell("running " + step.title());
  site_.parts.hosts.start(job_of(step));
  step.state = State::kRunning;
  visit_.save();
}

// Returns why the step has failed, if it has. Saving that is left to the caller.
std::optional<std::string> VisitCommands::follow(StepRecord& step) {
  const JobStatus job = site_.parts.hosts.look(job_of(step));
  if (job.stage == JobStatus::Stage::kRunning) {
    if (std::exchange(step.state, State::kRunning) == State::kStarting) visit_.save();
    return std::nullopt;
  }
  if (job.stage == JobStatus::Stage::kEnded && job.status == 0) {
    step.state = State::kRan;
    step.duration_ms = job.duration_ms;
    visit_.save();
    visit_.tell(fmt::format("{} ran for {}", step.title(), pause_text(job.duration_ms)));
    return std::nullopt;
  }
  // After a boot, a missing marker may be one that was wiped.
  if (job.stage == JobStatus::Stage::kNeverStarted && step.state == State::kStarting &&
      site_.parts.hosts.boot_id(visit_.host) == visit_.boot_id) {
    ++false_starts_;
    step.state = visit_.outcome == VisitRecord::Outcome::kOpen ? State::kWaiting : State::kCancelled;
    step.started.reset();
    visit_.save();
    return std::nullopt;
  }
  step.state = State::kFailed;
  step.detail = job.stage == JobStatus::Stage::kEnded  ? exit_text(job)
                : job.stage == JobStatus::Stage::kLost ? "was cut short, and left no exit status"
                                                       : "has lost its marker, so its outcome is unknown";
  return step.title() + ' ' + step.detail;
}

const StepRecord* VisitCommands::in_flight() const {
  const auto step = std::ranges::find_if(visit_.steps, &StepRecord::in_flight);
  return step == visit_.steps.end() ? nullptr : &*step;
}

void VisitCommands::fail_if_overrun(const StepRecord& step) {
  const auto& timeouts = site_.settings.command_timeouts_ms;
  const auto limit = timeouts.find(step.type);
  const bool timed_out = limit != timeouts.end() && site_.now() - step.started.value_or(0) > limit->second;
  if (!timed_out && site_.now() <= visit_.window_end) return;
  visit_.fail(fmt::format("{} had not ended {}, and was left to run", step.title(),
                          timed_out ? "after " + duration_text(limit->second) : "when the window closed"));
}

void VisitCommands::follow_overrun() {
  for (StepRecord& step : visit_.steps) {
    if (!step.in_flight()) continue;
    if (const auto failure = follow(step)) {
      visit_.save();
      visit_.tell(*failure);
    }
  }
}

void VisitCommands::reboot() {
  if (visit_.awaits_boot()) {
    await_boot();
    return;
  }
  if (site_.now() > visit_.window_end || site_.blackout(0)) {
    visit_.fail("its reboot is due, but the window has closed");
    return;
  }
  if (false_starts_ >= 2 * kMostTries) {
    visit_.fail("its reboot could not be started");
    return;
  }
  if (!gates_.pass(Gate::Moment::kBefore)) return;
  visit_.boot_id = site_.parts.hosts.boot_id(visit_.host);
  if (visit_.boot_id == site_.settings.own_boot_id) {
    visit_.fail(fmt::format("its reboot is due, but {}", kRunsBerth));
    return;
  }
  if (!confirm_empty()) return;
  if (const auto why = site_.objection_to_absence(visit_.host)) {
    visit_.tell("waiting to reboot: " + *why);
    return;
  }
  visit_.reboot_marker = new_marker();
  visit_.enter(Stage::kRebooting);  // The time for the boot counts from here.
  visit_.tell("rebooting");
  site_.parts.hosts.start({.host = visit_.host, .marker = visit_.reboot_marker});
}

void VisitCommands::await_boot() {
  HostCommands& hosts = site_.parts.hosts;
  // Asked first, since a boot may wipe the marker.
  const JobStatus job = hosts.look({.host = visit_.host, .marker = visit_.reboot_marker});
  if (std::string boot_id = hosts.boot_id(visit_.host); boot_id != visit_.boot_id) {
    site_.look_again();
    if (!is_up(site_.state_of(visit_.host))) visit_.doubt("has booted, but the platform does not see it");
    visit_.boot_id = std::move(boot_id);
    visit_.enter(Stage::kChecking);
  } else if (job.stage == JobStatus::Stage::kNeverStarted) {
    ++false_starts_;
    visit_.reboot_marker.clear();
    visit_.save();
  } else if (job.stage == JobStatus::Stage::kEnded && job.status != 0 && job.status < kFirstSignalStatus) {
    visit_.fail("the reboot command " + exit_text(job));
  } else {
    visit_.doubt("its boot id is still the same");
  }
}

bool VisitCommands::read_back() {
  return std::ranges::all_of(
      visit_.steps, [this](StepRecord& step) { return step.state != State::kRan || read_back(step); });
}

bool VisitCommands::read_back(StepRecord& step) {
  const std::string found = site_.parts.hosts.version(visit_.host, step.type, step.version);
  if (found == step.version) {
    step.state = State::kDone;
    visit_.save();
    return true;
  }
  step.state = State::kFailed;
  step.detail = fmt::format("ended well, but the version reads \"{}\"", found);
  visit_.fail(step.title() + ' ' + step.detail);
  return false;
}

bool VisitCommands::confirm_empty() {
  site_.look_again();
  const HostState state = site_.state_of(visit_.host);
  if (!is_up(state)) visit_.doubt("does not answer, so it may still run VMs");
  const std::vector<const SnapshotVm*> vms = site_.running_on(visit_.host);
  if ((state == HostState::kOn || !vms.empty()) && visit_.stage == Stage::kUpgrading && !visit_.has_begun()) {
    if (++false_starts_ < kMostTries) visit_.enter(Stage::kDraining);
    return false;
  }
  if (state == HostState::kOn) visit_.doubt("has been opened again");
  if (!vms.empty()) visit_.doubt("runs " + labels_of(vms));
  // Where only Berth knows that the host is closed, anyone else's migration may be bound for it.
  if (site_.parts.cluster.maintenance) return true;
  for (const SnapshotVm& vm : site_.view().vms) {
    if (vm.moving && !site_.moves.moves(vm.spec.name))
      visit_.doubt(vm.spec.label() + " is being moved, perhaps to it");
  }
  return true;
}

std::string VisitCommands::new_marker() const {
  return fmt::format("visit-{}-{}", visit_.number, site_.now());
}

}  // namespace berth
