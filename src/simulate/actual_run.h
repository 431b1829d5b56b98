// The baseline of a trace that records where VMs really were: the meters of a replay, with no policy.
#pragma once

#include "simulate/results.h"
#include "simulate/schedule.h"
#include "simulate/settings.h"

namespace berth {

inline bool has_record(const Trace& trace) { return !trace.placements.empty(); }

// The record does not say how long a migration or a boot took, so they take no time.
RunResult actual_run(const Schedule& schedule, const ReplaySettings& settings);

}  // namespace berth
