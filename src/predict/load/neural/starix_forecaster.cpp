// STARIXNet behind the interface that all forecasters share.
#include "predict/load/each_model.h"
#include "predict/load/neural/starix.h"
#include "predict/load/per_metric.h"
#include "predict/load/quantiles.h"

namespace berth {
namespace {

constexpr std::array kLevels{0.025, 0.25, 0.5, 0.75, 0.975};

// Other quantiles lie on straight lines between the learned ones, on the scale of normal deviations.
std::vector<double> path_at(const QuantilePaths& learned, double level) {
  const auto above = static_cast<std::size_t>(
      std::lower_bound(kLevels.begin() + 1, kLevels.end() - 1, level) - kLevels.begin());
  const double from = normal_quantile(kLevels[above - 1]);
  const double along = (normal_quantile(level) - from) / (normal_quantile(kLevels[above]) - from);
  std::vector<double> path;
  for (std::size_t step = 0; step < learned[above].size(); ++step) {
    const double value = std::lerp(learned[above - 1][step], learned[above][step], along);
    path.push_back(learned.front()[step] >= 0 ? std::max(value, 0.0) : value);
  }
  return path;
}

class StarixForecaster : public Forecaster {
 public:
  explicit StarixForecaster(const ForecastSettings& settings)
      : horizon_ms_(settings.horizon_ms), stand_in_(forecast_per_metric(persistence_model, settings)) {}

  void fit(const Series& series) override {
    if (series.rows() == 0) return;
    step_ms_ = series.step_ms;
    model_ = Starix::train(series, settings_at(step_ms_), model_ ? &*model_ : nullptr);
  }

  // Persistence answers for whatever the network has not learned.
  std::optional<Forecast> predict(const Series& series, std::size_t steps,
                                  std::span<const double> quantiles) override {
    std::optional<Forecast> forecast = stand_in_->predict(series, steps, quantiles);
    if (!forecast || !model_ || !model_->suits(series)) return forecast;
    const std::vector<QuantilePaths> learned = model_->predict(series, steps);
    for (std::size_t metric = 0; metric < learned.size(); ++metric) {
      for (std::size_t index = 0; !learned[metric].empty() && index < quantiles.size(); ++index) {
        forecast->values[metric][index] = path_at(learned[metric], quantiles[index]);
      }
    }
    return forecast;
  }

  std::vector<double> parameters() const override {
    if (!model_) return {};
    std::vector all{static_cast<double>(step_ms_)};
    model_->save(all);
    return all;
  }

  void restore(std::span<const double> parameters) override {
    if (parameters.empty()) return model_.reset();
    ParameterReader reader(parameters);
    const Millis step_ms = std::llround(reader.within(1, 0x1p53));
    Starix model = Starix::restore(reader, settings_at(step_ms), step_ms);
    ParameterReader::require(reader.done());
    model_ = std::move(model);
    step_ms_ = step_ms;
  }

 private:
  StarixSettings settings_at(Millis step_ms) const {
    return {.horizon = steps_in(horizon_ms_, step_ms), .levels = {kLevels.begin(), kLevels.end()}};
  }

  Millis horizon_ms_;
  Millis step_ms_ = 0;
  std::unique_ptr<Forecaster> stand_in_;
  std::optional<Starix> model_;
};

}  // namespace

std::unique_ptr<Forecaster> starix_forecaster(const ForecastSettings& settings) {
  return std::make_unique<StarixForecaster>(settings);
}

}  // namespace berth
