// Reading the load to come.
#pragma once

#include <optional>

#include "decide/upgrade/campaign.h"

namespace berth {

// The highest factor in the stretch.
double peak_load(const LoadOutlook& load, const Stretch& stretch);

// The first step after `time`, and before `until`, at which the load is lower than at `time`.
std::optional<Millis> next_lull(const LoadOutlook& load, Millis time, Millis until);

// The start within `window` that puts work of this length under the least load, if that is clearly
// less than at the window's beginning.
std::optional<Millis> quieter_start(const LoadOutlook& load, const Stretch& window, Millis length_ms);

}  // namespace berth
