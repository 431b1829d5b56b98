// Durations of berth.toml that have bounds. Both throw InputError.
#pragma once

#include <fmt/core.h>

#include "formats/json/value.h"

namespace berth {

inline Millis positive_duration(const JsonValue& value) {
  const Millis duration = value.duration();
  if (duration == 0) value.fail("must be at least 1ms");
  return duration;
}

inline Millis duration_within(const JsonValue& value, Millis least, Millis most) {
  const Millis duration = value.duration();
  if (duration < least || duration > most)
    value.fail(fmt::format("must be from {} to {}", duration_text(least), duration_text(most)));
  return duration;
}

}  // namespace berth
