// Judges a forecaster on a series' own past. Each forecast and fit sees only earlier rows.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "predict/load/forecaster.h"

namespace berth {

inline constexpr double kBandShare = 0.95;

// The forecast of the load at one time.
struct LoadPoint {
  Millis time = 0;
  double lower = 0;  // With `upper`, the central band that should hold kBandShare of outcomes.
  double median = 0;
  double upper = 0;
  double asked = 0;  // At the caller's quantile.
};

struct BacktestPlan {
  std::size_t steps = 1;
  double quantile = 0.95;
  std::size_t rows = 0;  // The latest rows that are forecast. Fewer than the series has.
};

// Means over every step of every forecast whose outcome is known.
struct BacktestScore {
  double error = 0;         // The median's, without its sign.
  double pinball_loss = 0;  // Over kScoredLevels.
  double band_width = 0;
  double band_held = 0;
  double quantile_held = 0;  // The share of outcomes at or under the asked quantile.
};

struct Backtest {
  std::size_t forecasts = 0;
  std::size_t outcomes = 0;
  std::optional<BacktestScore> score;  // Absent without outcomes.
  std::vector<LoadPoint> furthest;     // The last step of each forecast that ends within the series.
};

// Refits about daily, and leaves `forecaster` as last fitted.
Backtest run_backtest(Forecaster& forecaster, const Series& series, const BacktestPlan& plan);

// The load after `series`. Empty if it has no samples.
std::vector<LoadPoint> forecast_load(Forecaster& forecaster, const Series& series, std::size_t steps,
                                     double quantile);

}  // namespace berth
