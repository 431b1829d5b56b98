// A plan in the making: trial changes to the fleet, the rules of what one step may do, and running
// totals for the cost terms. Whether a step is allowed depends on the present state alone, never on
// the way there, so a finished plan leaves nothing for a second one to find.
// The fleet shows the changes for as long as the draft lives.
#pragma once

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "decide/plan/settings.h"
#include "fleet/failover.h"
#include "fleet/fit.h"
#include "fleet/trial.h"

namespace berth {

// How to treat a VM whose CPU use is unknown, in a cluster where some is known.
enum class Caution : std::uint8_t {
  kKnownUse,  // The move has to happen, so only known use can refuse it.
  kWorstUse,  // The move is optional, so such a VM is taken to use all its cpus.
};

class Draft {
 public:
  // A position in the list of changes.
  using Mark = std::size_t;

  // Begins by closing the hosts to drain. Those changes precede `start()`.
  Draft(Fleet& fleet, const PlanSettings& settings);

  Fleet& fleet() { return fleet_; }
  const Fleet& fleet() const { return fleet_; }
  const PlanSettings& settings() const { return settings_; }

  Mark start() const { return start_; }
  Mark mark() const { return trial_.changes().size(); }
  std::span<const Change> changes(Mark since = 0) const { return trial_.changes().subspan(since); }
  // To keep past an undo.
  std::vector<Change> copy_changes(Mark since) const {
    return {changes(since).begin(), changes(since).end()};
  }
  std::size_t moves() const { return moves_; }
  std::size_t moves_left() const { return settings_.max_moves - moves_; }

  bool draining(HostId host) const { return draining_[host]; }
  bool cooling(VmId vm) const {
    return settings_.cooldown_ms > 0 && fleet_.spec(vm).last_moved > settings_.now - settings_.cooldown_ms;
  }
  bool movable(VmId vm) const;
  // Whether a drain has to get it off its host.
  bool must_leave(VmId vm) const { return fleet_.spec(vm).active() || settings_.move_stopped; }
  bool can_wake(HostId host) const {
    return fleet_.state(host) == HostState::kOff && !draining(host) && !fleet_.failing(host);
  }
  // Those that it can wake, the largest first, so that one waking serves the most VMs.
  std::vector<HostId> sleepers() const;
  // Once it is empty.
  bool may_sleep(HostId host) const;
  bool can_sleep(HostId host) const { return may_sleep(host) && !fleet_.occupied(host); }

  // While any is kept, no step takes this room or powers off its host, and pinned VMs stay put.
  void keep_room(IdVector<HostId, Resources> room) { kept_room_ = std::move(room); }
  const IdVector<HostId, Resources>& kept_room() const { return kept_room_; }
  bool leaves_kept_room(HostId host, const Resources& need) const {
    return kept_room_.empty() || fleet_.free(host).covers(need + kept_room_[host]);
  }

  bool refused(VmId vm, HostId host) const {
    return !settings_.refused.empty() && settings_.refused.contains({vm, host});
  }
  // Why the VM may not go there even for a while. A refused move counts as against a rule.
  Misfit step_misfit(VmId vm, HostId host) const;
  // Why it may not stay there, as far as CPU use goes.
  Misfit heat_misfit(VmId vm, HostId host, Caution caution) const;
  Misfit obstacle(VmId vm, HostId host, Caution caution) const;

  void move(VmId vm, HostId to);
  void set_state(HostId host, HostState state);
  // Makes the change if it is a valid step from here. Its `from` is ignored.
  bool try_step(const Change& change);
  // Makes changes that are known to be valid from here.
  void redo(std::span<const Change> changes);
  void undo_to(Mark mark);
  // Undoes to `mark`, and makes changes that are known to be valid from there.
  void replace_since(Mark mark, std::span<const Change> changes);

  // Whether the changes since `mark` leave no host hot that got more load, and no hard together rule
  // more broken. These may be passed through on the way, unlike what `step_misfit` refuses.
  bool harmless_since(Mark mark, Caution caution) const;

  MilliCpus hot_limit(HostId host) const { return hot_limits_[host]; }
  MilliCpus cpu_excess(HostId host) const;
  // Allocated beyond its capacity, plus used beyond its margin.
  Mebibytes memory_excess(HostId host) const;

  // For the wanted number of spares. Slow, so it is remembered for recent states, which searches return to.
  const FailoverVerdict& failover();

  std::int64_t vms_to_drain() const { return totals_.vms_to_drain; }
  MilliCpus cpu_excess() const { return totals_.cpu_excess; }
  Mebibytes memory_excess() const { return totals_.memory_excess; }

 private:
  struct Totals {
    std::int64_t vms_to_drain = 0;
    MilliCpus cpu_excess = 0;
    Mebibytes memory_excess = 0;
    std::uint64_t fingerprint = 0;  // Of where the VMs are and which hosts are on.
  };
  struct GroupChange {
    Mark mark = 0;
    RuleId rule;
    std::int64_t breach_before = 0;
  };

  void count_excess(HostId host, int sign);

  Fleet& fleet_;
  PlanSettings settings_;
  Trial trial_;
  IdVector<HostId, bool> draining_;
  IdVector<HostId, MilliCpus> hot_limits_;
  IdVector<HostId, Resources> kept_room_;
  Mark start_ = 0;
  std::size_t moves_ = 0;
  Totals totals_;
  std::vector<Totals> earlier_totals_;  // Before each change.
  std::vector<GroupChange> group_changes_;
  std::map<std::uint64_t, FailoverVerdict> verdicts_;  // By fingerprint.
};

}  // namespace berth
