#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/ids.h"
#include "base/units.h"

namespace berth {

// The VMs that must move if their host is to be clear of them by `deadline`, longest-remaining
// first. The others are left to end by themselves.
inline std::vector<VmId> drain_order(std::span<const VmId> vms, const IdVector<VmId, Millis>& expected_exits,
                                     Millis deadline) {
  std::vector<VmId> lasting;
  std::ranges::copy_if(vms, std::back_inserter(lasting),
                       [&](VmId vm) { return expected_exits[vm] > deadline; });
  std::ranges::stable_sort(lasting, std::greater(), [&](VmId vm) { return expected_exits[vm]; });
  return lasting;
}

}  // namespace berth
