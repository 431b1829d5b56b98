// How much less power the hosts draw after a plan.
#pragma once

#include <optional>
#include <string>

#include "decide/explain/findings.h"
#include "fleet/snapshot.h"

namespace berth {

struct PowerSaving {
  double watts = 0;  // Negative if the plan draws more.
  bool typical_curve = false;
  bool idle_only = false;  // Some load is unknown, so only hosts' idle power is counted.

  bool estimated() const { return typical_curve || idle_only; }
};

// Absent if a host that the plan changes has no curve.
std::optional<PowerSaving> power_saving(const Snapshot& snapshot, const ExplainedPlan& plan);

// After a blank line.
std::string power_section(const std::optional<PowerSaving>& saving);

}  // namespace berth
