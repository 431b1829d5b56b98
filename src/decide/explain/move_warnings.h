#pragma once

#include <string>
#include <vector>

#include "fleet/fleet.h"
#include "fleet/plan.h"
#include "predict/migration.h"

namespace berth {

// Names the moves that pre-copy cannot finish within the downtime limit, and those that post-copy puts
// at risk.
std::vector<std::string> move_warnings(const Fleet& fleet, const Plan& plan,
                                       const MigrationSettings& settings);

}  // namespace berth
