#pragma once

#include "fleet/named_action.h"
#include "fleet/plan.h"
#include "fleet/snapshot.h"

namespace berth {

// An action that was planned on the snapshot, as the journal and a later snapshot know it.
inline NamedAction name_action(const Action& action, const Snapshot& snapshot) {
  return {.type = action.type,
          .vm = action.vm ? snapshot.vms[action.vm].spec.name : "",
          .from = action.from ? snapshot.hosts[action.from].spec.name : "",
          .host = snapshot.hosts[action.host].spec.name,
          .reason = action.reason,
          .estimate_ms = action.estimate_ms,
          .after = action.after,
          .platform_chooses = action.platform_chooses};
}

}  // namespace berth
