#pragma once

#include <algorithm>
#include <cmath>

#include "fleet/specs.h"

namespace berth {

// One pass of the VM's memory over the slower link, plus the handshake and switch-over.
inline Millis migration_ms(const VmSpec& vm, const HostSpec& from, const HostSpec& to) {
  constexpr Millis kOverheadMs = 2 * kSecond;
  constexpr double kGigabitsPerGib = 8.0 * (1U << 30U) / 1e9;
  const double seconds = to_gib(vm.size.memory) * kGigabitsPerGib / std::min(from.link_gbps, to.link_gbps);
  return kOverheadMs + from_seconds(seconds);
}

}  // namespace berth
