// Empties hosts and switches them off, where the power saved outweighs the added risk and the moves.
#pragma once

#include "decide/risk/spare_room.h"

namespace berth {

// A saving is counted on for the payback time, and for as long again as it has already been on offer:
// `on_offer_hours`. Returns whether one is on offer that is not yet worth its moves.
bool consolidate(const RiskReview& review, const SpareRoom& spare, double on_offer_hours);

}  // namespace berth
