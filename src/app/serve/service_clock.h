#pragma once

#include <functional>

#include "base/units.h"
#include "io/clock.h"

namespace berth::serve {

// The time that clusters live by, which the demo speeds up. Any thread may use it. Tokens, rate limits,
// reservations and locks always go by the real time.
struct ServiceClock {
  std::function<Millis()> now = wall_clock;
  // Always for a short while, so that a stop is soon noticed.
  std::function<void(Millis)> sleep = sleep_for;
  double speed = 1;
};

}  // namespace berth::serve
