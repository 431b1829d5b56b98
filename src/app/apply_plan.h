// Takes a plan from a file or the planner to the cluster: under the lease, after whatever an earlier
// process left, and only if it is still sound.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "app/live_cluster.h"
#include "base/blocked.h"
#include "control/plan_run.h"
#include "formats/plan_reader.h"
#include "store/action_log.h"

namespace berth {

// The plan may not be carried out as it stands, and a new one would have to be made.
class StalePlan : public Blocked {
 public:
  StalePlan(const std::string& message, std::string reason) : Blocked(message), reason_(std::move(reason)) {}

  // A clause without advice, such as "action 2: db1 is not on a".
  const std::string& reason() const { return reason_; }

 private:
  std::string reason_;
};

struct QuickLook {
  Snapshot snapshot;
  std::vector<std::string> warnings;
};

struct ApplyOutcome {
  RunRecord run;
  std::optional<Halt> halt;
  bool outdated = false;  // It grew too old during a blackout, and the rest was given up.
};

// A plan that is ready to be shown, and then carried out.
struct ReadyPlan {
  RunRecord run;  // It has a number if an earlier process began it.
  Millis created = 0;
  std::vector<std::string> warnings;  // About the cluster as it is now.
  std::vector<std::string> notes;
  std::set<std::string> advised_vms;  // Those that move only with approval.
  std::set<std::string> measured_hosts;
  Snapshot snapshot;  // Against which it was checked.
};

// Those that waited for a dropped action wait for what it waited for.
void drop_actions(std::vector<NamedAction>& actions,
                  const std::function<bool(const NamedAction&)>& is_dropped);

class Applier {
 public:
  // Called between rounds, with how long to wait. It may halt the run.
  using Pause = std::function<void(PlanRun&, Millis)>;

  // Takes the lease, and lends it to others only in `stand_aside` and while it waits out a blackout.
  // Throws Blocked if another process is acting on the cluster.
  Applier(LiveCluster& live, RunOptions options, Pause pause);
  // Under the caller's lease, which it never lets go.
  Applier(LiveCluster& live, Lease& lease, RunOptions options, Pause pause);

  // Lets others act during `wait`, so settle and prepare again afterwards. Throws Blocked if one still is
  // half a minute later.
  void stand_aside(const std::function<void()>& wait);

  // Follows what an earlier process left under way to its end, unless its plan is `next`. Returns that
  // plan if anything was. Throws a RemoteError if something stays in doubt.
  std::optional<RunRecord> settle(const NamedPlan* next);
  // Records the actions in doubt as failed, on the operator's word. Returns their plan.
  std::optional<RunRecord> abandon();

  // Lets plans try the moves that the platform refused. Returns how many there were.
  std::int64_t forget_refusals();

  // Throws an InputError for another cluster's plan, a StalePlan, Blocked for one that the configuration
  // forbids, and a RemoteError if the credential could not carry it out. It journals nothing.
  // A caller that knows the plan by a `digest` of its own may give that.
  ReadyPlan prepare(NamedPlan plan, std::string digest = "");
  // The same, for a caller that has just fitted the plan to a look of its own.
  ReadyPlan prepare(NamedPlan plan, QuickLook seen, std::string digest);
  QuickLook look() const;

  // Gives up the actions that wait in the journal.
  void drop_waiting(const std::string& why);
  // Journals a new plan, which `carry_out` otherwise does. It gives up what is left of any other, with a
  // warning.
  void begin(ReadyPlan& plan);
  ApplyOutcome carry_out(ReadyPlan plan, std::set<std::string> approved_vms);

 private:
  bool is_too_old(Millis created) const { return options_.clock() - created > live_.apply.max_plan_age_ms; }
  void warn(const std::string& text) const;
  void refuse_wrong_age(Millis created) const;
  void refuse_other_cluster(const NamedPlan& plan) const;
  std::vector<std::string> drop_unmanaged_shutdowns(std::vector<NamedAction>& actions) const;
  std::optional<std::string> refusal_fault(const Snapshot& snapshot,
                                           std::span<const NamedAction> actions) const;
  void refuse_unknown_load(const FreshView& view, const ReadyPlan& ready) const;
  void refuse_stale_rest(FreshView& view, ReadyPlan& ready) const;
  ApplyOutcome drive(PlanRun& run, Millis created);
  void sit_out_blackout(PlanRun& run, Lease& lease);

  LiveCluster& live_;
  RunOptions options_;
  Pause pause_;
  std::optional<Lease> own_lease_;
  ActionLog log_;
};

}  // namespace berth
