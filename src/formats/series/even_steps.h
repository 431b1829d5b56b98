// The even steps that sampling times were meant to keep, despite jitter and missing rows.
#pragma once

#include <cstddef>
#include <span>

#include "base/units.h"

namespace berth {

struct EvenSteps {
  Millis begin = 0;  // The step nearest to the first time.
  Millis step_ms = 0;

  // The nearest step to one of the times.
  std::size_t row_of(Millis time) const {
    return static_cast<std::size_t>((time - begin + step_ms / 2) / step_ms);
  }
};

// There are at least two times, each later than the one before.
EvenSteps find_even_steps(std::span<const Millis> times);

}  // namespace berth
