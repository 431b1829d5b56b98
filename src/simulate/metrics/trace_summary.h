#pragma once

#include "predict/lifetime/classes.h"
#include "simulate/results.h"
#include "simulate/schedule.h"

namespace berth {

// Leaves the name to the caller.
TraceSummary summarise(const Schedule& schedule, const LifetimeClasses& classes);

}  // namespace berth
