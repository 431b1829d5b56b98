// The time that an export covers.
#pragma once

#include <algorithm>

#include "base/units.h"

namespace berth {

struct Period {
  Millis begin = 0;
  Millis finish = 0;

  Millis length() const { return finish - begin; }
  Millis clamp(Millis time) const { return std::clamp(time, begin, finish); }
  // Empty, at one of its ends, if the other lies outside it.
  Period within(const Period& other) const { return {other.clamp(begin), other.clamp(finish)}; }
};

}  // namespace berth
