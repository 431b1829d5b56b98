#pragma once

#include <memory>
#include <optional>
#include <string>

#include "app/serve/duty.h"
#include "predict/load/forecaster.h"
#include "store/issued_forecasts.h"

namespace berth::serve {

// Issues one cluster's load forecasts, with the forecaster that is in use.
class ForecastIssuer {
 public:
  // Once an hour, and as soon as another forecaster is adopted, given enough recent load.
  void issue_if_due(Database& records, const std::string& cluster, Millis now);

  // If the current forecast's median will not fit the hosts that are on.
  std::optional<Alert> overload_alert(const ClusterView& view, const LoopSettings& settings) const;

 private:
  void issue(Database& records, const std::string& cluster, Millis now);

  Millis tried_ = -kNever;
  std::int64_t model_ = 0;
  std::string model_name_;
  std::unique_ptr<Forecaster> forecaster_;  // It keeps work from one forecast to the next.
  std::optional<IssuedForecast> current_;
};

}  // namespace berth::serve
