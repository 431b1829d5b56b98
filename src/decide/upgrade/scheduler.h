// Goes through the windows in time order, and whenever a host may go down, visits the first in line
// that can be emptied and upgraded in the time left.
#pragma once

#include <list>
#include <map>
#include <set>
#include <tuple>

#include "decide/upgrade/down_limits.h"
#include "decide/upgrade/drainer.h"
#include "decide/upgrade/visit_contents.h"

namespace berth {

class Scheduler {
 public:
  // No visit of the window `late_window` starts before `late_start`.
  Scheduler(const Snapshot& snapshot, const Campaign& campaign, const UpgradeSettings& settings,
            std::size_t late_window = 0, Millis late_start = -kNever);

  UpgradeSchedule run() &&;

 private:
  // Why a host was not visited just now.
  enum class Hold : std::uint8_t { kNone, kLater, kNoTime, kNoRoom, kBlocked };
  // Lower goes first: Berth's own host last, then by urgency, then by what a drain costs.
  using Rank = std::tuple<bool, Urgency, std::size_t, std::size_t, HostId>;
  struct Waiting {
    Rank rank;
    DrainGuess drain;
    Millis tried_ms = 0;  // What its VMs really needed, when that last left no time for an upgrade.
    Millis least_ms = 0;
    Millis receiving_until = -kNever;
    Hold hold = Hold::kNone;  // The last time that no other visit was under way.
    std::optional<UpgradeBlocker> no_room;
  };
  // A visit's end, or where `host` is none, a soak's.
  struct Ending {
    HostId host;
    HostState state = HostState::kOn;
    TimeBudget budget;
  };

  std::optional<UpgradeBlocker> out_of_reach(HostId host) const;
  void rank(HostId host);
  void give_turns();
  bool run_window();
  void line_up();
  void end_next();
  void start_visits();
  double load_during_visit(HostId host) const;
  Hold try_visit(HostId host);
  Hold quick_hold(HostId host) const;
  bool awaits_soak(HostId host) const;
  bool others_remain(HostId host) const;
  void start(Visit visit, const TimeBudget& budget);
  std::string reason_for(const Visit& visit) const;
  Millis next_chance(Millis until) const;
  Millis longest_window_ms() const;
  void list_blockers(HostId host);
  void list_missed_deadlines(const Visit& visit);

  const Snapshot& snapshot_;
  const Campaign& campaign_;
  const UpgradeSettings& settings_;
  std::size_t late_window_;
  Millis late_start_;
  Backlog backlog_;
  VisitContents contents_;
  DownLimits limits_;
  Drainer drainer_;

  IdVector<HostId, Waiting> waiting_;
  std::set<Rank> order_;    // The hosts that have upgrades left, and could be visited.
  std::list<HostId> line_;  // Those of them still worth trying in this window.
  std::multimap<Millis, Ending> endings_;
  std::size_t under_way_ = 0;
  std::size_t window_ = 0;
  Millis time_ = 0;
  TimeBudget reached_;      // How the present time was reached, and so how late it may really be.
  Millis latest_time_ = 0;  // Its bound.
  std::size_t misses_ = 0;  // Drains in this window after which no upgrade had time.
  std::size_t explained_ = 0;
  UpgradeSchedule schedule_;
};

}  // namespace berth
