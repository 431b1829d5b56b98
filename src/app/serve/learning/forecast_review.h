// Issued forecasts, read back: the current one, and earlier ones against what happened.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/issued_forecasts.h"

namespace berth::serve {

inline constexpr Millis kForecastEvery = kHour;
inline constexpr Millis kLongestLead = kDay;
// So that the latest forecast always reaches that far.
inline constexpr Millis kForecastReach = kLongestLead + kForecastEvery;
inline constexpr Millis kLeastLoadToForecast = 6 * kHour;

// Absent once a second issue has been missed.
std::optional<IssuedForecast> current_forecast(Database& records, const std::string& cluster, Millis now);

struct PastStep {
  Millis time = 0;
  std::optional<double> actual;
  std::optional<ForecastBand> forecast;
};

// Means over the steps that have both a forecast and an outcome.
struct ForecastAccuracy {
  std::size_t outcomes = 0;
  double load = 0;
  double error = 0;
  double no_change_error = 0;
  double band_held = 0;
  double top_held = 0;  // The share that did not exceed the band.
};

struct ForecastReview {
  std::vector<PastStep> steps;  // Evenly spaced, from the first outcome to the last finished step.
  std::optional<ForecastAccuracy> accuracy;
};

// Each step is held against the latest forecast that began at least `lead` before the step's end.
ForecastReview review_forecasts(Database& records, const std::string& cluster, Millis from, Millis now,
                                Millis lead);

}  // namespace berth::serve
