// Backtests the models on a series, and forecasts it with the one asked for.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "formats/series/series_reader.h"
#include "report/forecast/result.h"

namespace berth {

inline constexpr std::size_t kMostForecastSteps = 2016;

struct ForecastRequest {
  std::string file;
  std::optional<std::string> metric;  // The load, if absent.
  std::string model{kDefaultForecaster};
  std::optional<Millis> horizon_ms;
  std::optional<Millis> backtest_ms;
  double quantile = 0.95;
  bool calibrate = true;
};

// Throws an InputError that names the flag which the series cannot satisfy.
ForecastResult forecast_series(const SeriesFile& input, const ForecastRequest& request);

}  // namespace berth
