#pragma once

#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "base/random.h"
#include "predict/load/series.h"

namespace berth {

inline constexpr double kGap = std::numeric_limits<double>::quiet_NaN();

inline Series hourly(std::vector<double> load) { return {.step_ms = kHour, .metrics = {std::move(load)}}; }

inline double daily_wave(std::size_t hour) {
  return 50 + 20 * std::sin(2 * std::numbers::pi * ratio(hour, 24));
}

// The wave, give or take 3.
inline Series noisy_days(std::size_t hours) {
  Random random(1, "noise");
  std::vector<double> load;
  for (std::size_t hour = 0; hour < hours; ++hour)
    load.push_back(daily_wave(hour) + 6 * random.uniform() - 3);
  return hourly(load);
}

inline Series first_rows(Series series, std::size_t rows) {
  for (std::vector<double>& metric : series.metrics) metric.resize(rows);
  return series;
}

}  // namespace berth
