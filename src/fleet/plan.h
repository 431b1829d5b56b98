// What a decision asks for: actions in a safe order, each with its reason.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/ids.h"
#include "base/units.h"

namespace berth {

enum class ActionType : std::uint8_t { kMigrate, kPowerOn, kPowerOff, kClose };

struct Action {
  ActionType type = ActionType::kMigrate;
  VmId vm;      // Migrations only.
  HostId from;  // Migrations only.
  HostId host;  // A migration's target, or the host to act on.
  std::string reason;
  Millis estimate_ms = 0;
  Millis downtime_ms = 0;          // For how long a migration is expected to pause its VM.
  std::vector<std::size_t> after;  // Earlier actions of the plan that must succeed first.
  bool needs_approval = false;     // The VM's automation is `advise`.
  // Berth cannot tell whether `host` suits the VM's topology, so the platform should pick the target.
  bool platform_chooses = false;
};

struct Plan {
  std::vector<Action> actions;
  std::vector<std::string> notes;  // What an operator should know, apart from the actions.
};

}  // namespace berth
