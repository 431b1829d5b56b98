// Turns a draft's changes into actions that say how long they take and what they wait for.
#pragma once

#include <span>

#include "fleet/plan.h"
#include "fleet/trial.h"
#include "predict/migration.h"

namespace berth {

// Any order that respects `after` is as safe as the listed one. The reasons are left empty.
Plan sequence_actions(const Fleet& fleet, std::span<const Change> changes,
                      const MigrationSettings& migration);

// How long the plan takes if each host is in one migration at a time.
Millis estimate_ms(const Fleet& fleet, const Plan& plan);

}  // namespace berth
