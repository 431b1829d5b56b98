#include "app/advised_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "app/drain_check.h"
#include "base/few_of.h"
#include "decide/explain/questions.h"

namespace berth {

ExplainedPlan advised_plan(const Snapshot& snapshot, const PlanSettings& settings, const Cluster* live) {
  return advised_plan(snapshot, settings,
                      {.is_live = live != nullptr, .lacks_power = live != nullptr && !live->power});
}

ExplainedPlan advised_plan(const Snapshot& snapshot, const PlanSettings& settings, SnapshotOrigin origin) {
  ExplainedPlan answer = plan_cluster(snapshot, settings);
  if (std::vector<Blocker> silent = silent_drains(snapshot, settings.drain);
      origin.is_live && !silent.empty()) {
    const std::string doubt = "Blocked: " + silent.front().reason + '.';
    answer.summary = answer.plan.actions.empty() ? doubt : answer.summary + ' ' + doubt;
    answer.blockers.insert(answer.blockers.end(), silent.begin(), silent.end());
  }
  std::set<std::string> unconfirmed;
  std::vector<std::string> emptied;
  for (const Action& action : answer.plan.actions) {
    if (action.vm && snapshot.vms[action.vm].unconfirmed)
      unconfirmed.insert(snapshot.vms[action.vm].spec.label());
    if (action.type == ActionType::kPowerOff) emptied.push_back(snapshot.hosts[action.host].spec.name);
  }
  if (!unconfirmed.empty()) {
    answer.warnings.push_back(
        fmt::format("the platform has not confirmed that it can migrate {}, and may refuse",
                    few_of({unconfirmed.begin(), unconfirmed.end()})));
  }
  if (!emptied.empty() && origin.lacks_power) {
    answer.warnings.push_back(
        fmt::format("berth.toml has no [power], so 'apply' will leave {} empty but on", few_of(emptied)));
  }
  for (const HostId id : snapshot.hosts.ids()) {
    const SnapshotHost& host = snapshot.hosts[id];
    const bool in_service = host.state == HostState::kOn || (is_up(host.state) && answer.after[id].vms > 0);
    if (host.degraded.empty() || !in_service || std::ranges::count(settings.drain, id) > 0) continue;
    answer.warnings.push_back(
        fmt::format("{0} is degraded ({1}); consider --drain {0}", host.spec.name, host.degraded));
  }
  return answer;
}

}  // namespace berth
