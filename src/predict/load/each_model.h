// The models of one metric, and the one of several. registry.cpp names them.
#pragma once

#include <memory>

#include "predict/load/metric_model.h"

namespace berth {

std::unique_ptr<MetricModel> persistence_model(const ForecastSettings& settings);
std::unique_ptr<MetricModel> seasonal_naive_model(const ForecastSettings& settings);
std::unique_ptr<MetricModel> exact_gp_model(const ForecastSettings& settings);
std::unique_ptr<MetricModel> sparse_gp_model(const ForecastSettings& settings);
std::unique_ptr<MetricModel> auto_model(const ForecastSettings& settings);

std::unique_ptr<Forecaster> starix_forecaster(const ForecastSettings& settings);

}  // namespace berth
