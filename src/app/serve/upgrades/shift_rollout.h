// Drives a rollout within one shift, by the service's clock.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "app/serve/upgrades/setup.h"
#include "control/upgrade/rollout.h"
#include "store/lease.h"

namespace berth::serve {

struct RolloutOrder {
  RolloutOptions options;  // They need no clock, limits or callbacks.
  // Asked before each round. Like the shift's own reason to stop, an answer holds to the rollout's end.
  std::function<std::string()> reason_to_stop;
  // Asked when a visit is due. If so it is not begun, and the rollout rests once those under way have ended.
  std::function<bool()> must_give_way;
  std::int64_t plan = 0;  // That covers it, if one does.
  // After each round in which a host went back into service, or into repair.
  std::function<void()> on_host_finished;
};

// Absent if it had to leave, with whatever is under way still in the journal.
std::optional<RolloutEnd> drive_rollout(const ClusterShift& shift, Lease& lease, const UpgradeSetup& setup,
                                        AgendaSource& agenda, RolloutOrder order);

}  // namespace berth::serve
