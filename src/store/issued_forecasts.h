// Load forecasts as they were issued, to be held against what then happened.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/cluster_series.h"

namespace berth {

// Of the most cpus in use during one step.
struct ForecastBand {
  double lower = 0;
  double median = 0;
  double upper = 0;
};

struct IssuedForecast {
  static constexpr SeriesTier kTier = kMiddleTier;

  Millis begin = 0;  // Of its first step. It knew nothing of later times.
  Millis issued = 0;
  std::string model;
  double last_load = 0;   // The latest that it knew.
  bool reliable = false;  // The forecasts before it had held.
  std::vector<ForecastBand> steps;

  Millis time_of(std::size_t step) const { return begin + static_cast<Millis>(step) * kTier.step_ms; }
  Millis end() const { return time_of(steps.size()); }
};

// One that is stored is never replaced.
void store_forecast(Database& records, const std::string& cluster, const IssuedForecast& forecast);
// Those that begin from `from` to `to`, the oldest first.
std::vector<IssuedForecast> issued_forecasts(Database& records, const std::string& cluster, Millis from,
                                             Millis to);
void prune_forecasts(Database& records, const std::string& cluster, Millis before);

}  // namespace berth
