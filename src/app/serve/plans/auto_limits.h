// What keeps the service from acting by itself too much, or against a fault.
#pragma once

#include <span>
#include <string>

#include "config/loop_settings.h"
#include "store/proposals.h"

namespace berth::serve {

struct AutoAllowance {
  std::size_t moves = 0;
  std::string refusal;  // Why the service may approve nothing now. Empty if it may.
};

// `recent` are the cluster's latest proposals, the newest first.
AutoAllowance auto_allowance(Database& records, const std::string& cluster,
                             std::span<const PlanProposal> recent, const LoopSettings& settings, Millis now);

}  // namespace berth::serve
