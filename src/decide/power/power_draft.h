// A power policy's plan in the making, on the planner's draft and under its rules.
// No host both gives and receives VMs, so no move waits for another, and a later plan can be made
// while this one is under way. The fleet shows the changes for as long as the draft lives.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "decide/plan/mover.h"
#include "fleet/plan.h"

namespace berth {

class PowerDraft {
 public:
  using MoveListener = std::function<void(VmId, HostId from, HostId to)>;

  // `on_move` hears of every move, and of its undoing as a move back.
  PowerDraft(Fleet& fleet, PlanSettings settings, MoveListener on_move);

  const Fleet& fleet() const { return draft_.fleet(); }
  Draft& draft() { return draft_; }

  // As the draft began: whether no VM was moving or waiting, and whether a host was booting.
  bool settled() const { return settled_; }
  bool booting() const { return booting_; }
  // Those that were on, and not being emptied, as the draft began, and then those that it woke.
  std::span<const HostId> open_hosts() const { return open_; }
  std::span<const HostId> failing_hosts() const { return failing_; }

  bool may_give(HostId host) const { return flow_[host] <= 0; }
  bool may_receive(HostId host) const { return flow_[host] >= 0 && fleet().state(host) == HostState::kOn; }
  bool movable(VmId vm) const;
  // Whether `move` would find the host suitable for the VM itself.
  bool can_take(VmId vm, HostId host) const;
  // The VMs that could leave the host.
  std::vector<VmId> movable_on(HostId host) const;
  // Whether it has VMs, and all could leave within the cap on moves.
  bool may_empty(HostId host) const;

  // Each changes nothing when it returns false. A VM's hard together groups follow it.
  bool move(VmId vm, HostId to);
  // Calls `move_one` until the host is empty, or it fails.
  bool clear(HostId host, const std::function<bool()>& move_one);
  bool wake(HostId host);
  bool sleep(HostId host);

  // The sleeping host that `rank` puts lowest, among those that could run the VM, or any VM if it is none.
  HostId best_sleeper(VmId vm, const std::function<double(HostId)>& rank) const;
  // Wakes that host and moves the VM there.
  bool move_to_sleeper(VmId vm, const std::function<double(HostId)>& rank);

  Draft::Mark mark() const { return draft_.mark(); }
  void undo_to(Draft::Mark mark);

  // Gives the reason for the changes that have none yet.
  void explain(const std::string& reason) { reasons_.resize(mark(), reason); }
  bool has_unexplained() const { return reasons_.size() < mark(); }
  Plan plan();

 private:
  void count(VmId vm, HostId from, HostId to);

  Draft draft_;
  Mover mover_;
  MoveListener on_move_;
  bool switches_power_;  // Only a fleet with power curves is managed.
  bool settled_;
  bool booting_ = false;
  std::vector<HostId> open_;
  std::vector<HostId> failing_;
  IdVector<HostId, int> flow_;  // VMs received, less those given.
  std::vector<std::string> reasons_;
};

}  // namespace berth
