#include "predict/load/per_metric.h"

#include <limits>
#include <numeric>

#include "base/error.h"

namespace berth {
namespace {

Samples samples_of(const Series& series, std::size_t metric) {
  ensure(series.step_ms > 0, "a series has a step");
  return {series.metrics[metric], series.begin, series.step_ms};
}

class PerMetric : public Forecaster {
 public:
  PerMetric(MakeMetricModel make, const ForecastSettings& settings) : make_(make), settings_(settings) {
    models_.push_back(make_(settings_));
  }

  void fit(const Series& series) override {
    if (series.rows() == 0) return;
    for (std::size_t metric = 0; metric < series.metrics.size(); ++metric) {
      model(metric).fit(samples_of(series, metric).trimmed());
    }
  }

  std::optional<Forecast> predict(const Series& series, std::size_t steps,
                                  std::span<const double> quantiles) override {
    if (series.rows() == 0) return std::nullopt;
    for (const double level : quantiles) ensure(level > 0 && level < 1, "a quantile is between 0 and 1");
    std::vector<std::size_t> leads(steps);
    std::iota(leads.begin(), leads.end(), 1);

    Forecast forecast{.first_time = series.time_of(series.rows()), .step_ms = series.step_ms};
    for (std::size_t metric = 0; metric < series.metrics.size(); ++metric) {
      if (auto paths = model(metric).predict(samples_of(series, metric), leads, quantiles)) {
        forecast.values.push_back(std::move(*paths));
      } else if (metric == 0) {
        return std::nullopt;
      } else {
        forecast.values.emplace_back(quantiles.size(),
                                     std::vector(steps, std::numeric_limits<double>::quiet_NaN()));
      }
    }
    return forecast;
  }

  std::vector<double> parameters() const override {
    std::vector<double> all;
    for (const auto& model : models_) model->save(all);
    return all;
  }

  void restore(std::span<const double> parameters) override {
    ParameterReader reader(parameters);
    std::vector<std::unique_ptr<MetricModel>> restored;
    while (!reader.done()) {
      restored.push_back(make_(settings_));
      restored.back()->restore(reader);
    }
    if (restored.empty()) restored.push_back(make_(settings_));
    models_ = std::move(restored);
  }

  std::optional<ModelChoice> choice() const override { return models_.front()->choice(); }

 private:
  MetricModel& model(std::size_t metric) {
    while (models_.size() <= metric) models_.push_back(make_(settings_));
    return *models_[metric];
  }

  MakeMetricModel make_;
  ForecastSettings settings_;
  std::vector<std::unique_ptr<MetricModel>> models_;  // Never empty.
};

}  // namespace

std::unique_ptr<Forecaster> forecast_per_metric(MakeMetricModel make, const ForecastSettings& settings) {
  return std::make_unique<PerMetric>(make, settings);
}

}  // namespace berth
