// What moving a VM costs, by the migration model. It settles ties between plans of as many moves.
#pragma once

#include "decide/plan/draft.h"
#include "predict/migration.h"

namespace berth {

inline Millis move_price(const Draft& draft, VmId vm, HostId to) {
  const Fleet& fleet = draft.fleet();
  return disturbance_ms(estimate_migration(fleet.spec(vm), fleet.spec(fleet.host_of(vm)), fleet.spec(to),
                                           draft.settings().migration));
}

// Before a target is chosen, it is taken to be like the VM's own host.
inline Millis move_price(const Draft& draft, VmId vm) {
  return move_price(draft, vm, draft.fleet().host_of(vm));
}

}  // namespace berth
