#pragma once

#include "decide/plan/draft.h"
#include "fleet/plan.h"

namespace berth {

// The draft as a plan with a reason for each action. A reason is read off what the action achieves
// when the plan is played through, so it holds whichever search found it.
Plan plan_with_reasons(Draft& draft);

}  // namespace berth
