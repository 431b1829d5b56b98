// The four kinds of evidence that the neural forecasts draw on, and what they share in reading a series.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <numbers>
#include <string_view>

#include "predict/load/samples.h"

namespace berth {

enum Branch : std::uint8_t { kSeasonal, kTemporal, kAutoregressive, kExogenous };

inline constexpr std::array<std::string_view, 4> kBranchNames{"seasonal", "temporal", "autoregressive",
                                                              "exogenous"};

// Whether each is used.
using Branches = std::array<bool, kBranchNames.size()>;
inline constexpr Branches kAllBranches{true, true, true, true};

// The latest known sample among the `reach` rows that end with `row`, or NaN.
inline double latest_known(std::span<const double> values, std::size_t row, std::size_t reach) {
  for (std::size_t age = 0; age < reach && age <= row; ++age) {
    if (is_known(values[row - age])) return values[row - age];
  }
  return std::numeric_limits<double>::quiet_NaN();
}

// How far through its period `time` is, from 0 to below 1.
inline double phase_of(Millis time, Millis period) {
  return ratio((time % period + period) % period, period);
}
inline double angle_of(Millis time, Millis period) { return 2 * std::numbers::pi * phase_of(time, period); }

// Near `value` while that is small, and growing as its root. Zero for NaN.
inline double softened(double value) {
  constexpr double kLargest = 1e4;
  if (std::isnan(value)) return 0;
  return std::copysign(std::sqrt(1 + 2 * std::min(std::abs(value), kLargest)) - 1, value);
}

}  // namespace berth
