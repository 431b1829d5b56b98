#pragma once

#include <memory>

#include "predict/load/forecaster.h"
#include "predict/load/metric_model.h"

namespace berth {

// A forecaster that gives each metric a model of its own.
std::unique_ptr<Forecaster> forecast_per_metric(MakeMetricModel make, const ForecastSettings& settings);

}  // namespace berth
