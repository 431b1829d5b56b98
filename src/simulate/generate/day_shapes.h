#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace berth {

// How busy a VM is at an hour, from 0 to 1. Straight lines join the points.
struct DayPoint {
  double hour;
  double activity;
};
using DayShape = std::span<const DayPoint>;

inline constexpr auto kOfficeDay = std::to_array<DayPoint>({{0, 0},
                                                            {7, 0},
                                                            {9.5, 1},
                                                            {11.5, 1},
                                                            {12.5, 0.6},
                                                            {13.75, 0.95},
                                                            {16.5, 0.95},
                                                            {19, 0.15},
                                                            {21.5, 0},
                                                            {24, 0}});
inline constexpr auto kNightShift =
    std::to_array<DayPoint>({{0, 1}, {4, 1}, {5, 0}, {22, 0}, {23, 1}, {24, 1}});

inline double activity_at(DayShape shape, double hour) {
  const auto after = std::ranges::upper_bound(shape, hour, {}, &DayPoint::hour);
  const DayPoint& before = *std::prev(after);
  return std::lerp(before.activity, after->activity, (hour - before.hour) / (after->hour - before.hour));
}

}  // namespace berth
