#include "check/action_check.h"

#include <fmt/core.h>

#include "fleet/fit.h"

namespace berth {
namespace {

std::optional<std::string> migration_fault(const Fleet& fleet, const Action& action) {
  const VmSpec& vm = fleet.spec(action.vm);
  const HostId target = fleet.target_of(action.vm);
  if (fleet.host_of(action.vm) != action.from) {
    return fmt::format("{} is not on {}", vm.name, fleet.spec(action.from).name);
  }
  if (action.from == action.host) return fmt::format("{} is already there", vm.name);
  if (!vm.migratable) return fmt::format("{} cannot migrate", vm.name);
  if (vm.automation == Automation::kForbidden) return fmt::format("{} must never be moved", vm.name);
  if (!is_up(fleet.state(action.from))) return fmt::format("{} is down", fleet.spec(action.from).name);
  if (fleet.migrating(action.vm) || (target && target != action.host)) {
    return fmt::format("{} is already bound for {}", vm.name, fleet.spec(target).name);
  }
  const Misfit reason = misfit(fleet, action.vm, action.host);
  if (reason != Misfit::kNone && !(reason == Misfit::kTopologyUnknown && action.platform_chooses)) {
    return fmt::format("{} {}", fleet.spec(action.host).name, describe(reason));
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> action_fault(const Fleet& fleet, const Action& action) {
  const std::string& host = fleet.spec(action.host).name;
  switch (action.type) {
    case ActionType::kMigrate:
      return migration_fault(fleet, action);
    case ActionType::kPowerOn:
      if (fleet.state(action.host) != HostState::kOff) return host + " is not off";
      break;
    case ActionType::kPowerOff:
      if (fleet.state(action.host) != HostState::kOn) return host + " is not on";
      if (fleet.occupied(action.host)) return host + " is not empty";
      if (fleet.spec(action.host).keep_on) return host + " must stay on";
      break;
    case ActionType::kClose:
      if (fleet.state(action.host) != HostState::kOn) return host + " is not open";
      break;
  }
  return std::nullopt;
}

}  // namespace berth
