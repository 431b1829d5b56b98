#include "simulate/platform.h"

#include <algorithm>

#include "predict/migration.h"

namespace berth {

void SimulatedPlatform::carry_out(const PlatformCommand& command, Millis now) {
  if (command.type == PlatformCommand::Type::kStart) {
    start(command.id, command.action, now);
  } else {
    reports_.push_back({command.id, findings_.grow_to(command.id).value_or(Report::Finding::kNeverStarted)});
  }
}

void SimulatedPlatform::start(ActionId id, const Action& action, Millis now) {
  findings_.grow_to(id) = Report::Finding::kStillRunning;
  const auto run = [&](EventType opening, Millis duration, EventType closing) {
    emit_({now, opening, action.vm, action.host});
    under_way_[{now + duration, id}] = {now + duration, closing, action.vm, action.host};
  };
  const HostSpec& host = fleet_.spec(action.host);
  switch (action.type) {
    case ActionType::kMigrate:
      run(EventType::kMigrateStart,
          estimate_migration(fleet_.spec(action.vm), fleet_.spec(action.from), host, {}).total_ms,
          EventType::kMigrateEnd);
      break;
    case ActionType::kPowerOn:
      run(EventType::kPowerOn, host.boot_ms, EventType::kBooted);
      break;
    case ActionType::kPowerOff:
    case ActionType::kClose:
      emit_({now,
             action.type == ActionType::kClose ? EventType::kClose : EventType::kPowerOff,
             {},
             action.host});
      conclude(id, Report::Finding::kSucceeded);
      break;
  }
}

void SimulatedPlatform::vm_exits(VmId vm) {
  if (!fleet_.migrating(vm)) return;
  const auto move = std::ranges::find(under_way_, vm, [](const auto& entry) { return entry.second.vm; });
  conclude(move->first.second, Report::Finding::kFailed);
  under_way_.erase(move);
}

void SimulatedPlatform::complete_due(Millis now) {
  while (next_completion() <= now) {
    const auto done = under_way_.extract(under_way_.begin());
    emit_(done.mapped());
    conclude(done.key().second, Report::Finding::kSucceeded);
  }
}

void SimulatedPlatform::conclude(ActionId id, Report::Finding finding) {
  findings_[id] = finding;
  reports_.push_back({id, finding});
}

}  // namespace berth
