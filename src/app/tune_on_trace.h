// Tuning on demand: `berth` lives through a trace under its present weights, and then tunes.
#pragma once

#include <functional>
#include <vector>

#include "decide/tune/tuning.h"
#include "formats/trace/trace.h"
#include "simulate/settings.h"

namespace berth {

// At least one round.
std::vector<TuningRound> tune_on_trace(const Trace& trace, ReplaySettings settings,
                                       const std::function<void(double)>& on_progress);

}  // namespace berth
