#include <algorithm>
#include <iterator>
#include <stdexcept>

#include "check/plan_check.h"
#include "decide/explain/blockers.h"
#include "decide/explain/move_warnings.h"
#include "decide/explain/questions.h"
#include "decide/explain/reasons.h"
#include "decide/explain/remarks.h"
#include "decide/explain/wording.h"
#include "decide/plan/costs.h"
#include "decide/plan/planner.h"
#include "decide/plan/sequence.h"
#include "decide/plan/targets.h"

namespace berth {
namespace {

IdVector<HostId, HostFigures> figures_of_all(const Fleet& fleet) {
  IdVector<HostId, HostFigures> figures;
  for (const HostId host : fleet.hosts()) figures.add(figures_of(fleet, host));
  return figures;
}

std::vector<CostChange> cost_changes(const Cost& before, const Cost& after) {
  std::vector<CostChange> changes;
  for (std::size_t index = 0; index < kTermCount; ++index) {
    const CostTerm& term = cost_terms()[index];
    changes.push_back(
        {std::string(term.name), ratio(before[index], term.per_unit), ratio(after[index], term.per_unit)});
  }
  return changes;
}

ExplainedPlan plan_and_explain(Fleet& fleet, const PlanSettings& settings) {
  ExplainedPlan explained{.before = figures_of_all(fleet)};
  Draft draft(fleet, settings);
  const Cost cost_before = full_cost(draft);
  complete_draft(draft);

  explained.plan = plan_with_reasons(draft);
  explained.estimate_ms = estimate_ms(fleet, explained.plan);
  explained.after = figures_of_all(fleet);
  explained.blockers = find_blockers(draft);
  const FailoverVerdict& failover = draft.failover();
  explained.failover = failover.summary;
  explained.costs = cost_changes(cost_before, full_cost(draft));
  explained.warnings = plan_warnings(draft, failover);
  std::ranges::move(move_warnings(fleet, explained.plan, settings.migration),
                    std::back_inserter(explained.warnings));
  explained.plan.notes = inaction_notes(draft, failover);
  explained.summary = plan_summary(draft, explained);
  for (const HostId host : fleet.hosts()) {
    if (!draft.draining(host)) continue;
    std::ranges::copy_if(fleet.vms_on(host), std::back_inserter(explained.stopped_left),
                         [&](VmId vm) { return !fleet.spec(vm).active(); });
  }
  return explained;
}

}  // namespace

ExplainedPlan plan_cluster(const Snapshot& snapshot, const PlanSettings& settings) {
  Fleet fleet(snapshot);
  ExplainedPlan explained = plan_and_explain(fleet, with_outlook(settings, snapshot, fleet));
  if (const auto fault = plan_fault(fleet, explained.plan, settings.hot_cpu)) {
    throw std::logic_error("the checker refused the plan, so it is withheld: " + *fault);
  }
  return explained;
}

}  // namespace berth
