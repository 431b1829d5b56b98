// What is said about a finished plan as a whole.
#pragma once

#include <string>
#include <vector>

#include "decide/explain/findings.h"
#include "decide/plan/draft.h"

namespace berth {

// "if a fails, db1 finds no room"
std::string fatal_text(const Fleet& fleet, const FailureOutcome& fatal);

std::vector<std::string> plan_warnings(const Draft& draft, const FailoverVerdict& failover);

// Why the plan does no more, where that is not a blocker.
std::vector<std::string> inaction_notes(const Draft& draft, const FailoverVerdict& failover);

// Needs the actions, blockers and costs.
std::string plan_summary(const Draft& draft, const ExplainedPlan& explained);

}  // namespace berth
