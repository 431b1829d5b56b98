// Whether the hosts left up during a visit have room for failures. Where the cluster lacks some of that
// room already, a visit must only not make it worse.
#pragma once

#include <optional>
#include <string>

#include "decide/upgrade/schedule.h"
#include "fleet/failover.h"

namespace berth {

class SpareRoomCheck {
 public:
  SpareRoomCheck(Fleet& fleet, const Campaign& campaign, const UpgradeSettings& settings);

  // For the fleet as it stands, in which the hosts that are on have `gained` more free room than was added.
  bool suffices(const Resources& gained);
  void add(const Resources& gained) { room_ += gained; }

  // After `suffices` has said no.
  UpgradeBlocker blocker(HostId host) const;
  // Absent where totals are checked, which no other arrangement of the VMs would change.
  const std::optional<FailureOutcome>& fatal() const { return fatal_; }

  std::optional<std::string> note() const;
  // Of one check, beside that of a drain.
  std::size_t cost() const { return exact_ ? fleet_.vm_count() / 100 : 0; }

 private:
  Fleet& fleet_;
  std::size_t wanted_;
  bool exact_;                  // It places the VMs, rather than add them up.
  std::size_t survivable_ = 0;  // At the start, up to `wanted_`.
  std::size_t shortage_ = 0;    // At the start: VMs without room, summed over single failures.
  Resources room_;              // Of the hosts that are on, less what all VMs hold.
  Resources largest_host_;
  std::optional<FailureOutcome> fatal_;
};

}  // namespace berth
