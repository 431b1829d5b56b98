#pragma once

#include <optional>

#include "decide/explain/refusals.h"

namespace berth {

// Why a hard rule could not hold however the VMs were placed: it conflicts with other rules, which
// are named, or with the hosts that exist. Absent if no such reason is found.
std::optional<Refusal> contradiction_of(const Fleet& fleet, RuleId rule);

}  // namespace berth
