// Finds safe sequences of moves that get one VM somewhere else: directly, by first moving other VMs
// out of the way, or by waking a host. Its hard together groups follow it.
//
// Each search ends by asking `then`, which may make further moves. If that refuses, the search
// backtracks; if nothing is accepted, the draft is left as it was.
#pragma once

#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include "decide/place/placer.h"
#include "decide/plan/draft.h"

namespace berth {

// The best host for a VM among those allowed, or none.
using TargetChooser = std::function<HostId(VmId, const HostFilter& allowed)>;
using Then = std::function<bool()>;

struct Effort {
  int evictions = 0;  // How many other VMs may be moved out of the way.
  bool may_wake = false;
  Caution caution = Caution::kKnownUse;
  std::size_t targets = 3;  // How many hosts with room to try for each VM.
  // VMs come and go while the plan runs, and earlier plans may still be under way.
  bool amid_changes = false;
};

class Mover {
 public:
  Mover(Draft& draft, TargetChooser choose)
      : draft_(draft), fleet_(draft.fleet()), choose_(std::move(choose)) {}

  Draft& draft() { return draft_; }

  // Applies to the searches that follow.
  void set_effort(const Effort& effort) { effort_ = effort; }
  const Effort& effort() const { return effort_; }
  // Bounds those searches, in units of about one look at one host. Without it, they are unbounded.
  void set_work_left(std::int64_t work) { work_left_ = work; }
  std::int64_t work_left() const { return work_left_; }

  // `allowed` may be empty.
  bool relocate(VmId vm, const HostFilter& allowed, const Then& then);
  bool move_to(VmId vm, HostId host, const Then& then);
  // Makes room for the VM on some other host, without moving it there.
  bool make_room(VmId vm, const HostFilter& allowed, const std::function<bool(HostId)>& then);

 private:
  bool relocate_directly(VmId vm, const HostFilter& allowed, const Then& then);
  bool relocate_by_waking(VmId vm, const HostFilter& allowed, const Then& then);
  bool clear_way(VmId vm, HostId host, const Then& then);
  bool bring_along(VmId leader, HostId from, const Then& then);
  Misfit obstacle(VmId vm, HostId host) const;
  bool available(VmId vm) const;
  bool spend(std::size_t work);

  Draft& draft_;
  Fleet& fleet_;
  TargetChooser choose_;
  Effort effort_;
  std::int64_t work_left_ = std::numeric_limits<std::int64_t>::max();
  std::vector<VmId> engaged_;     // Being placed, or already moved, by the search under way.
  std::vector<HostId> clearing_;  // Hosts on which it is making room.
};

}  // namespace berth
