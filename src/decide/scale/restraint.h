// The limits that a service's settings put on any policy's count. One that binds adds itself to the reason.
#pragma once

#include "decide/scale/memory.h"
#include "decide/scale/scaler.h"

namespace berth {

inline constexpr RateLimit kHpaRise{.replicas = 4, .share = 1, .period_ms = 15 * kSecond};

// `actual` has the counts that the service has had, and `elapsed_ms` is the time since the last decision.
void limit_rates(const ScaleSettings& settings, const RecentCounts& actual, const ServiceObservation& seen,
                 Millis elapsed_ms, ScaleDecision& decision);
void limit_count(int least, int most, ScaleDecision& decision);

}  // namespace berth
