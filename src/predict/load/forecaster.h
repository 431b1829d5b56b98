// Forecasts of load, as quantiles. A forecaster is deterministic, and not for sharing between threads.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.h"
#include "predict/load/series.h"

namespace berth {

struct Forecast {
  Millis first_time = 0;  // One step after the last row.
  Millis step_ms = 0;
  // By metric, then quantile as asked, then step. NaN for a related metric that has no samples.
  std::vector<std::vector<std::vector<double>>> values;
};

struct ForecastSettings {
  // How far ahead bands are calibrated and models are compared. `predict` may look further.
  Millis horizon_ms = kHour;
  bool calibrate = true;  // Otherwise a Gaussian process keeps its normal bands.
};

// Which of several models forecasts the load.
struct ModelChoice {
  std::string model;
  std::string reason;  // A clause, such as "there is no record yet".
};

class Forecaster {
 public:
  virtual ~Forecaster() = default;

  // Slow: learns parameters, starting from the last fit. Rows later than that fit's count as unseen.
  virtual void fit(const Series& series) = 0;

  // Quick: continues the latest rows, of any series, with or without a fit. Absent if the load has no
  // samples. Quantiles lie between 0 and 1.
  virtual std::optional<Forecast> predict(const Series& series, std::size_t steps,
                                          std::span<const double> quantiles) = 0;

  // Everything learned. A forecaster made with the same name and settings that restores it goes on
  // identically. `restore` throws an InputError for a list that does not fit.
  virtual std::vector<double> parameters() const = 0;
  virtual void restore(std::span<const double> parameters) = 0;

  // Absent for a single model.
  virtual std::optional<ModelChoice> choice() const { return std::nullopt; }
};

struct ForecasterInfo {
  std::string_view name;
  std::string_view summary;
  std::unique_ptr<Forecaster> (*make)(const ForecastSettings&) = nullptr;
  bool multivariate = false;  // It learns from the related metrics too.
};

inline constexpr std::string_view kDefaultForecaster = "auto";

std::span<const ForecasterInfo> forecasters();

// Throws an InputError that lists the names.
const ForecasterInfo& find_forecaster(std::string_view name);
std::unique_ptr<Forecaster> make_forecaster(std::string_view name, const ForecastSettings& settings = {});

}  // namespace berth
