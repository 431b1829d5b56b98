// Replays a trace under one policy, through the same controller that a live cluster uses.
#pragma once

#include <functional>
#include <string_view>

#include "decide/policies/registry.h"
#include "simulate/platform.h"
#include "simulate/results.h"
#include "simulate/schedule.h"
#include "simulate/settings.h"

namespace berth {

// Told of each step of a visit for upgrades, by its name in the event log.
using VisitSink = std::function<void(Millis, std::string_view, HostId)>;

// Any may be empty.
struct ReplayListeners {
  EventSink on_event;                       // The events of the log, in order.
  std::function<void(double)> on_progress;  // From 0 to 1.
  VisitSink on_visit;
};

RunResult replay(const Schedule& schedule, const PolicyInfo& policy, const ReplaySettings& settings,
                 const ReplayListeners& listeners = {});

}  // namespace berth
