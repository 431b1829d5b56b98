// Spends saved moves where they free the most host-hours: on emptying hosts, and on mending those
// whose free room no request fits.
#pragma once

#include "decide/pack/scorer.h"
#include "fleet/plan.h"

namespace berth {

// The fewer moves are saved, the more each must earn. It marks the hosts that it empties as closing.
Plan rectify_packing(Fleet& fleet, PackScorer& scorer, std::size_t saved_moves,
                     const RectifySettings& settings);

}  // namespace berth
