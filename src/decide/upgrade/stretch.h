#pragma once

#include "base/units.h"

namespace berth {

// Its end is not part of it.
struct Stretch {
  Millis begin = 0;
  Millis end = 0;

  Millis length() const { return end - begin; }
  bool operator==(const Stretch&) const = default;
};

}  // namespace berth
