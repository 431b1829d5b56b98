// The one definition of whether a VM fits a host.
#pragma once

#include <cstdint>
#include <string_view>

#include "fleet/fleet.h"

namespace berth {

enum class Misfit : std::uint8_t { kNone, kHostUnavailable, kWiderThanHost, kCpus, kMemory };

// The first reason why `vm` cannot be added to `host`. Room already reserved for it there is its own.
Misfit misfit(const Fleet& fleet, VmId vm, HostId host);

inline bool fits(const Fleet& fleet, VmId vm, HostId host) {
  return misfit(fleet, vm, host) == Misfit::kNone;
}

// Completes "the host ...".
std::string_view describe(Misfit reason);

// Whether it is running, may migrate, and is not already bound for another host.
inline bool free_to_move(const Fleet& fleet, VmId vm) {
  return fleet.host_of(vm) && fleet.spec(vm).migratable && !fleet.target_of(vm);
}

}  // namespace berth
