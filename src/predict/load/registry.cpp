
#include <array>

#include "base/choice.h"
#include "predict/load/each_model.h"
#include "predict/load/forecaster.h"
#include "predict/load/per_metric.h"

namespace berth {
namespace {

template <MakeMetricModel Make>
std::unique_ptr<Forecaster> per_metric(const ForecastSettings& settings) {
  return forecast_per_metric(Make, settings);
}

constexpr std::array<ForecasterInfo, 6> kForecasters{{
    {"persistence", "The latest value", per_metric<persistence_model>},
    {"seasonal-naive", "The value at the same time a day earlier", per_metric<seasonal_naive_model>},
    {"gp", "An exact Gaussian process", per_metric<exact_gp_model>},
    {"sparse-gp", "A low-rank Gaussian process, on more rows", per_metric<sparse_gp_model>},
    {kDefaultForecaster, "sparse-gp, unless a naive model has as good a record", per_metric<auto_model>},
    {"starix", "A four-branch neural network, on all the metrics", starix_forecaster, true},
}};

}  // namespace

std::span<const ForecasterInfo> forecasters() { return kForecasters; }

const ForecasterInfo& find_forecaster(std::string_view name) {
  return find_choice(forecasters(), name, "model");
}

std::unique_ptr<Forecaster> make_forecaster(std::string_view name, const ForecastSettings& settings) {
  return find_forecaster(name).make(settings);
}

}  // namespace berth
