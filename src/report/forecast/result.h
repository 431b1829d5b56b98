// A forecast of one metric, with the backtest that says how far to trust it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "predict/load/backtest.h"
#include "predict/load/samples.h"

namespace berth {

struct ModelBacktest {
  std::string model;
  Backtest backtest;
};

struct ForecastResult {
  std::string file;
  std::string metric;
  bool dated = false;
  Series history;  // That metric alone.

  BacktestPlan plan;
  std::vector<ModelBacktest> backtests;
  std::size_t requested = 0;  // The backtest of the model that was asked for.
  ModelChoice choice;
  std::vector<LoadPoint> forecast;  // Not empty.

  Millis horizon_ms() const { return static_cast<Millis>(plan.steps) * history.step_ms; }
  const std::vector<double>& samples() const { return history.metrics.front(); }
  std::size_t missing_rows() const {
    return static_cast<std::size_t>(std::ranges::count_if(samples(), std::not_fn(is_known)));
  }
};

}  // namespace berth
