#pragma once

#include "decide/plan/costs.h"
#include "decide/plan/repairs.h"
#include "decide/plan/targets.h"

namespace berth {

// Drains, hard rules and relief: all that a blocker would otherwise report.
void mend_required(Draft& draft);

// Keeps a sequence if it lowers the terms before `end`, does no harm, and `also` agrees.
// Each search gets a bounded part of `work_left`, from which its work is taken.
Attempt improving_attempt(Mover& mover, Term end, Caution caution, std::int64_t& work_left, Then also = {});

}  // namespace berth
