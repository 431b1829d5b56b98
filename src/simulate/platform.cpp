#include "simulate/platform.h"

#include <algorithm>

namespace berth {

using Finding = Report::Finding;

SimulatedPlatform::SimulatedPlatform(const Fleet& fleet, const MigrationSettings& migration, EventSink emit,
                                     PauseSink on_pause)
    : fleet_(fleet),
      emit_(std::move(emit)),
      on_pause_(std::move(on_pause)),
      transfers_(fleet, migration),
      switching_(fleet.host_count()) {}

void SimulatedPlatform::carry_out(const PlatformCommand& command, Millis now) {
  if (command.type == PlatformCommand::Type::kStart) {
    start(command.id, command.action, now);
  } else {
    reports_.push_back({command.id, findings_.grow_to(command.id).value_or(Finding::kNeverStarted)});
  }
}

void SimulatedPlatform::start(ActionId id, const Action& action, Millis now) {
  findings_.grow_to(id) = Finding::kStillRunning;
  if (action.type == ActionType::kMigrate) {
    moves_.grow_to(action.vm) = id;
    transfers_.start(action.vm, action.host, now);
    emit_({now, EventType::kMigrateStart, action.vm, action.host});
  } else if (action.type == ActionType::kClose) {
    emit_({now, EventType::kClose, {}, action.host});
    conclude(id, Finding::kSucceeded);
  } else if (switching_[action.host].ends != kNever) {
    conclude(id, Finding::kFailed);
  } else {
    const bool on = action.type == ActionType::kPowerOn;
    start_switching(id, action.host, on ? EventType::kPowerOn : EventType::kShutdown, now);
  }
}

void SimulatedPlatform::start_switching(ActionId id, HostId host, EventType opening, Millis now) {
  const HostSpec& spec = fleet_.spec(host);
  switching_[host] = {.ends = now + (opening == EventType::kPowerOn ? spec.boot_ms : spec.shutdown_ms()),
                      .action = id};
  switches_due_.emplace(switching_[host].ends, host);
  emit_({now, opening, {}, host});
}

void SimulatedPlatform::end_switching(HostId host, Finding finding) {
  const Switching ended = std::exchange(switching_[host], {});
  switches_due_.erase({ended.ends, host});
  if (ended.action) conclude(ended.action, finding);
}

Transfers::Transfer SimulatedPlatform::end_transfer(VmId vm, Finding finding, Millis now) {
  const Transfers::Transfer transfer = transfers_.remove(vm, now);
  moving_ms_ += now - transfer.began;
  conclude(moves_[vm], finding);
  return transfer;
}

void SimulatedPlatform::vm_stops(VmId vm, EventType how, Millis now) {
  if (fleet_.migrating(vm)) {
    end_transfer(vm, Finding::kFailed, now);
    if (how == EventType::kCrash) ++aborted_;
  }
  emit_({now, how, vm, fleet_.host_of(vm)});
}

bool SimulatedPlatform::abort_move(VmId vm, Millis now) {
  if (std::ranges::find(transfers_.all(), vm, &Transfers::Transfer::vm)->in_post_copy(now)) return false;
  const HostId target = end_transfer(vm, Finding::kFailed, now).to;
  ++aborted_;
  emit_({now, EventType::kMigrateAbort, vm, target});
  return true;
}

void SimulatedPlatform::host_fails(HostId host, Millis now) {
  const bool was_on = is_up(fleet_.state(host)) || fleet_.state(host) == HostState::kBooting;
  end_switching(host, Finding::kFailed);
  switching_[host].was_on_at_failure = was_on;
  emit_({now, EventType::kHostFail, {}, host});
  for (const Transfers::Transfer& transfer : std::vector(transfers_.all())) {
    if (transfer.to == host && !abort_move(transfer.vm, now)) vm_stops(transfer.vm, EventType::kCrash, now);
  }
  while (!fleet_.vms_on(host).empty()) vm_stops(fleet_.vms_on(host).front(), EventType::kCrash, now);
}

void SimulatedPlatform::host_is_repaired(HostId host, Millis now) {
  emit_({now, EventType::kHostRepair, {}, host});
  if (switching_[host].was_on_at_failure) switch_on(host, now);
}

Millis SimulatedPlatform::next_completion() const {
  const Transfers::Transfer* transfer = transfers_.next();
  return std::min(transfer != nullptr ? transfer->ends : kNever,
                  switches_due_.empty() ? kNever : switches_due_.begin()->first);
}

void SimulatedPlatform::complete_due(Millis now) {
  while (transfers_.next() != nullptr && transfers_.next()->ends <= now) {
    const Transfers::Transfer transfer = end_transfer(transfers_.next()->vm, Finding::kSucceeded, now);
    paused_ms_ += transfer.estimate.downtime_ms;
    emit_({now, EventType::kMigrateEnd, transfer.vm, transfer.to});
    if (on_pause_) on_pause_(transfer.vm, transfer.estimate.downtime_ms);
  }
  while (!switches_due_.empty() && switches_due_.begin()->first <= now) {
    const HostId host = switches_due_.begin()->second;
    end_switching(host, Finding::kSucceeded);
    emit_({now,
           fleet_.state(host) == HostState::kBooting ? EventType::kBooted : EventType::kPowerOff,
           {},
           host});
  }
}

void SimulatedPlatform::conclude(ActionId id, Finding finding) {
  findings_[id] = finding;
  reports_.push_back({id, finding});
}

void SimulatedPlatform::report(RunResult& result) const {
  result.migration_s = to_seconds(moving_ms_);
  result.migration_downtime_s = to_seconds(paused_ms_);
  result.aborted_migrations = aborted_;
}

}  // namespace berth
