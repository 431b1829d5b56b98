#pragma once

#include <utility>

#include "decide/place/terms.h"
#include "decide/plan/targets.h"

namespace berth {

// Spreads a tenant's VMs. `vms_on` counts those that a host has.
template <typename Count>
ScoreTerm tenant_term(TargetStyle style, Count vms_on) {
  const auto crowding = [count = std::move(vms_on)](const Candidate&, HostId host) {
    return kFullCost - kFullCost / (count(host) + 1);
  };
  // It has to outweigh the `berth` policy's liking for occupied hosts.
  return {.name = "same tenant",
          .weight = style == TargetStyle::kBerth ? 3 * kFitWeight : kFitWeight / 2,
          .cost = crowding};
}

}  // namespace berth
