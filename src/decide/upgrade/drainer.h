// Plays a campaign's drains out on a fleet of its own: who moves where, who is waited for, and whether
// the hosts left up have room for failures.
#pragma once

#include "decide/upgrade/drain_targets.h"
#include "decide/upgrade/schedule.h"
#include "decide/upgrade/spare_room_check.h"

namespace berth {

// What emptying a host would take, without searching for targets.
struct DrainGuess {
  std::size_t moves = 0;
  std::size_t avoidable_moves = 0;  // Of VMs that should end within a week.
  Millis time_ms = 0;
  Millis blocked_until = -kNever;  // By VMs that can neither move nor stop.
};

class Drainer {
 public:
  Drainer(const Snapshot& snapshot, const Campaign& campaign, const UpgradeSettings& settings);

  const Fleet& fleet() const { return fleet_; }
  DrainTargets& targets() { return targets_; }
  const SpareRoomCheck& spare_room() const { return spare_room_; }
  // Counts failed searches, weighted by their cost.
  std::size_t work_wasted() const { return work_wasted_; }

  DrainGuess guess(HostId host, Millis time) const;
  std::vector<UpgradeBlocker> unmovable_vms(HostId host, Millis time) const;

  // Closes the visit's host and empties it, filling in the visit's drain, awaited VMs, outages and
  // `drain_ms`. CPU use is taken at `load` times the snapshot's. If that fails nothing has changed, and
  // `why`, unless it is null, gets the reason.
  bool empty(Visit& visit, double load, UpgradeBlocker* why);
  // Takes back the last `empty`.
  void undo();
  void keep();

  // Takes a host that is being visited already out of service, and sets room aside for its VMs.
  void adopt(HostId host);
  void set_state(HostId host, HostState state);

 private:
  bool moves_live(VmId vm) const { return free_to_move(fleet_, vm); }
  bool ends_in_time(VmId vm, Millis start) const {
    return outlook_.likely_end(vm) <= start + settings_.exit_wait_ms;
  }
  Millis move_ms(VmId vm, HostId from, HostId to) const;
  bool stays_cool(HostId host, MilliCpus added) const;
  bool stays_cool_since(Draft::Mark mark) const;
  Mover mover_for(DrainStyle style);
  std::int64_t search_work() const;
  VmId move_all(Visit& visit, DrainStyle style);
  bool take_down(VmId vm, DrainStyle style, Visit& visit);
  UpgradeBlocker no_room_for(VmId vm, const Visit& visit) const;
  Resources room_gained() const;
  bool has_failover_room() { return spare_room_.suffices(room_gained()); }
  bool wake_for_failover();
  bool open_gap(const FailureOutcome& fatal);
  bool open_gaps_for_failover();
  void undo_to(Draft::Mark mark);
  void time_drain(Visit& visit) const;

  const UpgradeSettings& settings_;
  Fleet fleet_;
  VmOutlook outlook_;
  Draft draft_;
  Trial exits_;
  DrainTargets targets_;
  SpareRoomCheck spare_room_;
  bool can_wake_;
  double load_ = 1;
  Draft::Mark mark_ = 0;  // Where the latest drain began.
  std::size_t exits_mark_ = 0;
  std::size_t work_wasted_ = 0;
  std::int64_t thorough_work_ = 0;
};

}  // namespace berth
