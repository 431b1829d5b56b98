#pragma once

#include <set>
#include <string>
#include <vector>

#include "fleet/named_action.h"
#include "formats/json/document.h"
#include "predict/migration.h"

namespace berth {

// In the order of CopyMode.
inline constexpr std::array<std::string_view, 3> kCopyModeNames{"pre", "post", "hybrid"};

struct NamedPlan {
  std::string cluster;
  Millis created = 0;
  std::string summary;
  MigrationSettings copying;
  std::size_t spare_hosts = 1;
  std::vector<std::string> drained;
  std::set<std::string> measured_hosts;  // Those whose CPU use the planner knew.
  std::vector<NamedAction> actions;
  std::vector<std::string> blockers;  // Each names its subject.
};

// Reads what `berth plan --json` prints. An action without `after` waits for the one before it.
NamedPlan read_plan(const JsonDocument& document);

}  // namespace berth
