// The ages at which lifetimes are tabulated and uptimes are told apart: zero, then two steps
// per doubling from two minutes to over ten years.
#pragma once

#include <algorithm>
#include <array>
#include <numbers>

#include "base/units.h"

namespace berth {

inline constexpr std::size_t kAgeStepCount = 46;

inline constexpr std::array<Millis, kAgeStepCount> kAgeSteps = [] {
  std::array<Millis, kAgeStepCount> steps{};
  double age = 2 * kMinute;
  for (std::size_t step = 1; step < kAgeStepCount; ++step, age *= std::numbers::sqrt2) {
    steps.at(step) = static_cast<Millis>(age);
  }
  return steps;
}();

// An age as a step and the part of the way to the next.
struct AgePoint {
  std::size_t step = 0;
  float along = 0;

  static AgePoint of(Millis age) {
    const Millis within = std::clamp<Millis>(age, 0, kAgeSteps.back() - 1);
    const auto step =
        static_cast<std::size_t>(std::ranges::upper_bound(kAgeSteps, within) - kAgeSteps.begin() - 1);
    return {step, static_cast<float>(ratio(within - kAgeSteps[step], kAgeSteps[step + 1] - kAgeSteps[step]))};
  }
};

}  // namespace berth
