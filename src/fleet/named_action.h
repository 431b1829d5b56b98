// An action as it is kept in a file or a journal: by names, which outlast any one snapshot.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "fleet/plan.h"

namespace berth {

// In the order of ActionType.
inline constexpr std::array<std::string_view, 4> kActionNames{"migrate", "power_on", "power_off", "close"};

inline std::string_view action_name(ActionType type) {
  return kActionNames.at(static_cast<std::size_t>(type));
}

struct NamedAction {
  ActionType type = ActionType::kMigrate;
  std::string vm;    // Migrations only.
  std::string from;  // Migrations only.
  std::string host;
  std::string reason;
  Millis estimate_ms = 0;
  std::vector<std::size_t> after;
  bool platform_chooses = false;

  // "Migrate db from a to c".
  std::string deed() const {
    if (type == ActionType::kMigrate) return "Migrate " + vm + " from " + from + " to " + host;
    if (type == ActionType::kClose) return "Close " + host;
    return (type == ActionType::kPowerOn ? "Power on " : "Power off ") + host;
  }
};

}  // namespace berth
