// Takes the actions of several visits through the one executor that a cluster has.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "control/plan_run.h"
#include "control/upgrade/parts.h"

namespace berth {

// Whatever is waiting when the executor comes free becomes one plan, so that hosts drain side by side.
// Nothing is reported back but a failure's words: a visit goes by what the cluster then looks like.
class MoveQueue {
 public:
  // It first follows what an earlier process left under way, and gives the rest of that plan up.
  MoveQueue(Cluster cluster, CampaignJournal& journal, ApplySettings settings, PlanSettings planning,
            RunOptions options);

  void submit(const std::string& host, std::vector<NamedAction> actions);
  // What is under way is still followed to its end.
  void withdraw(const std::string& host);
  // Throws a RemoteError if an action's outcome cannot be found out.
  void tick();

  bool idle() const { return !run_ && waiting_.empty(); }
  bool serves(const std::string& host) const;
  bool moves(const std::string& vm) const;
  // Why the last actions that were submitted for the host did not all succeed. Empty if they did.
  std::string trouble(const std::string& host) const;

  // Why the executor had to stop, as for a denied credential. Empty unless it did.
  const std::string& platform_failure() const { return platform_failure_; }

  // Moves for the running VMs of a closed host that can migrate, and whatever makes room for them.
  std::vector<NamedAction> evacuation(const Snapshot& snapshot, HostId host) const;

 private:
  void begin();
  void finish();

  Cluster cluster_;
  CampaignJournal& journal_;
  ApplySettings settings_;
  PlanSettings planning_;
  RunOptions options_;
  std::vector<std::pair<std::string, std::vector<NamedAction>>> waiting_;
  std::unique_ptr<PlanRun> run_;
  std::vector<std::string>
      owners_;  // The host for which each action of the run is. Empty for an inherited run.
  std::map<std::string, std::string> troubles_;
  std::string platform_failure_;
};

}  // namespace berth
