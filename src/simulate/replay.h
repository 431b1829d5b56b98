// Replays a trace under one policy, through the same controller that a live cluster uses.
#pragma once

#include <functional>

#include "decide/policies/registry.h"
#include "simulate/platform.h"
#include "simulate/results.h"
#include "simulate/schedule.h"
#include "simulate/settings.h"

namespace berth {

// Either may be empty.
struct ReplayListeners {
  EventSink on_event;                       // The events of the log, in order.
  std::function<void(double)> on_progress;  // From 0 to 1.
};

RunResult replay(const Schedule& schedule, const PolicyInfo& policy, const ReplaySettings& settings,
                 const ReplayListeners& listeners = {});

}  // namespace berth
