// When to wake hosts ahead of the load, and when to switch them off.
#pragma once

#include <optional>

#include "app/serve/plans/draft_plan.h"
#include "store/database.h"

namespace berth::serve {

// For a cluster that needs no other move. Absent unless the plan switches a host.
std::optional<DraftPlan> draft_power_plan(Inquiry inquiry, Database& records);

}  // namespace berth::serve
