// Getting, and keeping, room for host failures.
#pragma once

#include <functional>
#include <optional>

#include "decide/plan/mover.h"

namespace berth {

// The room for failures that a draft had at one time, which optional changes must keep.
class SpareGuard {
 public:
  explicit SpareGuard(Draft& draft);

  // Whether a host may power off: there is all the room wanted, or one spare is wanted and it is
  // lacking for a few particular VMs, such as ones pinned to full hosts.
  bool allows_sleep() const { return survivable_ == draft_.settings().spare_hosts || shortage_.has_value(); }
  // As many failures are survivable, and no more of those particular VMs lack room.
  bool holds() const;
  // Worked out on first use.
  const IdVector<HostId, Resources>& room_for_pinned_vms();

 private:
  Draft& draft_;
  std::size_t survivable_;
  std::optional<std::size_t> shortage_;
  IdVector<HostId, Resources> pinned_room_;
};

// Wakes hosts, or else moves VMs, but only if that makes one more failure survivable.
void secure_spares(Draft& draft);

// An optional improvement. It must ask `keep` after each self-contained sequence, and undo it if refused.
using Improvement = std::function<void(const Then& keep)>;

void improve_keeping_spares(Draft& draft, SpareGuard& guard, const Improvement& improve);

}  // namespace berth
