// What hard rules ask beyond `misfit`, in a fleet whose VMs come, go and migrate all the while.
#pragma once

#include "fleet/fit.h"
#include "fleet/fleet.h"

namespace berth {

// For a new or restarting VM, whatever the host's state and room. True for a VM that has a host.
bool rules_admit(const Fleet& fleet, VmId vm, HostId host);

inline bool may_place(const Fleet& fleet, VmId vm, HostId host) {
  return fits(fleet, vm, host) && rules_admit(fleet, vm, host);
}

// The same, were the host on and empty.
inline bool may_place_once_up(const Fleet& fleet, VmId vm, HostId host) {
  return rules_admit(fleet, vm, host) && lasting_misfit(fleet, vm, host) == Misfit::kNone;
}

// Whether a move, with its together groups following, keeps the rules whatever else happens meanwhile.
bool keeps_rules_amid_changes(const Fleet& fleet, VmId vm, HostId host);

}  // namespace berth
