// The prices of running VMs on the open hosts, and the moves that lower them most.
#pragma once

#include <vector>

#include "decide/matrix/pair_prices.h"
#include "decide/power/power_draft.h"

namespace berth {

// Takes the best improvement, updates the two hosts' rows, and repeats until none is left or the
// draft's cap on moves is hit. `prices` must follow the draft's moves.
void take_best_improvements(PowerDraft& draft, const PairPrices& prices,
                            std::vector<PairPrices::Column> columns);

}  // namespace berth
