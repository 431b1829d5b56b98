// Takes a plan from a file or the planner to the cluster: under the lease, after whatever an earlier
// process left, and only if it is still sound.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "app/live_cluster.h"
#include "control/plan_run.h"
#include "formats/plan_reader.h"
#include "store/action_log.h"

namespace berth {

struct ApplyOutcome {
  RunRecord run;
  std::optional<Halt> halt;
};

// A plan that is ready to be shown, and then carried out.
struct ReadyPlan {
  RunRecord run;  // It has a number if an earlier process began it.
  Millis created = 0;
  std::vector<std::string> warnings;  // About the cluster as it is now.
  std::vector<std::string> notes;
  std::set<std::string> advised_vms;  // Those that move only with approval.
};

class Applier {
 public:
  // Called between rounds, with how long to wait. It may halt the run.
  using Pause = std::function<void(PlanRun&, Millis)>;

  // Throws Blocked if another process is acting on the cluster.
  Applier(LiveCluster& live, RunOptions options, Pause pause);

  // Follows what an earlier process left under way to its end, unless its plan is `next`. Returns that
  // plan if anything was. Throws a RemoteError if something stays in doubt.
  std::optional<RunRecord> settle(const NamedPlan* next);
  // Records the actions in doubt as failed, on the operator's word. Returns their plan.
  std::optional<RunRecord> abandon();

  // Lets plans try the moves that the platform refused. Returns how many there were.
  std::int64_t forget_refusals();

  // Throws an InputError for another cluster's plan, and Blocked for one that has gone stale.
  ReadyPlan prepare(NamedPlan plan);
  // It gives up what is left of any other plan.
  ApplyOutcome carry_out(ReadyPlan plan, std::set<std::string> approved_vms);

 private:
  bool is_too_old(Millis created) const { return options_.clock() - created > live_.apply.max_plan_age_ms; }
  void refuse_wrong_age(Millis created) const;
  void refuse_other_cluster(const NamedPlan& plan) const;
  std::vector<std::string> drop_unmanaged_shutdowns(std::vector<NamedAction>& actions) const;
  ApplyOutcome drive(PlanRun& run);

  LiveCluster& live_;
  RunOptions options_;
  Pause pause_;
  Lease lease_;
  ActionLog log_;
};

}  // namespace berth
