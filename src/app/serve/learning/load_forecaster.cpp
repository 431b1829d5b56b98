#include "app/serve/learning/load_forecaster.h"

#include <algorithm>
#include <limits>

#include "app/serve/learning/forecast_review.h"
#include "predict/load/samples.h"

namespace berth::serve {
namespace {

constexpr Millis kLoadPast = 14 * kDay;
constexpr ForecastSettings kSettings{.horizon_ms = kLongestLead};

}  // namespace

Series recent_peaks(Database& records, const std::string& cluster, Millis now) {
  const SeriesTier& tier = IssuedForecast::kTier;
  const Millis end = tier.start_of(now);
  Series series{.begin = end, .step_ms = tier.step_ms, .metrics = {{}}};
  std::vector<double>& peaks = series.metrics.front();
  for (const auto& [time, gauges] : ClusterSeries(records, cluster).steps(tier, end - kLoadPast, end)) {
    const std::optional<double> peak = gauges[Measure::kCpusUsed].peak();
    if (!peak) continue;
    if (peaks.empty()) {
      series.begin = time;
      peaks.assign((end - time) / tier.step_ms, std::numeric_limits<double>::quiet_NaN());
    }
    peaks[(time - series.begin) / tier.step_ms] = *peak;
  }
  return series;
}

Millis known_span(const Series& series) {
  return std::ranges::count_if(series.metrics.front(), is_known) * series.step_ms;
}

std::unique_ptr<Forecaster> new_forecaster() { return make_forecaster(kDefaultForecaster, kSettings); }

std::unique_ptr<Forecaster> stored_forecaster(const ModelShelf& shelf,
                                              const std::optional<StoredModel>& model) {
  if (!model) return make_forecaster(kBuiltInForecaster, kSettings);
  std::unique_ptr<Forecaster> forecaster = new_forecaster();
  forecaster->restore(shelf.parameters(model->id));
  return forecaster;
}

}  // namespace berth::serve
