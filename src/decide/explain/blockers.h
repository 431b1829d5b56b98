#pragma once

#include <vector>

#include "decide/explain/refusals.h"

namespace berth {

// Each running VM left on a drained host, each host still hot or over its memory, and each hard
// rule still broken, once the draft is complete.
std::vector<Blocker> find_blockers(const Draft& draft);

// Why a broken rule stays so. Completes "the rule ...".
Refusal why_broken(const Draft& draft, RuleId rule);

}  // namespace berth
