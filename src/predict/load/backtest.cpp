#include "predict/load/backtest.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "predict/load/quantiles.h"
#include "predict/load/samples.h"
#include "predict/load/spacing.h"

namespace berth {
namespace {

constexpr std::size_t kLeastFits = 4;
constexpr std::size_t kMostFits = 32;
constexpr std::size_t kLeastRowsPerFit = 24;
constexpr std::size_t kForecastsPerFit = 48;
// Long forecasts overlap, so fewer of them say as much.
constexpr std::size_t kStepsPerFit = 4096;

// The quantiles of a LoadPoint in its order, then the scored ones.
constexpr std::size_t kFirstScored = 4;

std::vector<double> levels_for(double quantile) {
  std::vector<double> levels{(1 - kBandShare) / 2, 0.5, (1 + kBandShare) / 2, quantile};
  for (const double level : kScoredLevels) levels.push_back(level);
  return levels;
}

LoadPoint point_at(const Forecast& forecast, std::size_t step) {
  const auto& load = forecast.values.front();
  return {.time = forecast.first_time + static_cast<Millis>(step) * forecast.step_ms,
          .lower = load[0][step],
          .median = load[1][step],
          .upper = load[2][step],
          .asked = load[3][step]};
}

// Returns how many of `outcomes` are known.
std::size_t add_scores(const Forecast& forecast, std::span<const double> outcomes, BacktestScore& sums) {
  std::size_t known = 0;
  for (std::size_t step = 0; step < outcomes.size(); ++step) {
    const double outcome = outcomes[step];
    if (!is_known(outcome)) continue;
    ++known;
    const LoadPoint point = point_at(forecast, step);
    sums.error += std::abs(outcome - point.median);
    sums.band_width += point.upper - point.lower;
    sums.band_held += outcome >= point.lower && outcome <= point.upper ? 1 : 0;
    sums.quantile_held += outcome <= point.asked ? 1 : 0;
    for (std::size_t level = 0; level < kScoredLevels.size(); ++level) {
      const double value = forecast.values.front()[kFirstScored + level][step];
      sums.pinball_loss += ratio(pinball_loss(kScoredLevels[level], value, outcome), kScoredLevels.size());
    }
  }
  return known;
}

BacktestScore mean_of(const BacktestScore& sums, std::size_t count) {
  return {.error = ratio(sums.error, count),
          .pinball_loss = ratio(sums.pinball_loss, count),
          .band_width = ratio(sums.band_width, count),
          .band_held = ratio(sums.band_held, count),
          .quantile_held = ratio(sums.quantile_held, count)};
}

void reveal(const Series& whole, std::size_t rows, Series& seen) {
  for (std::size_t metric = 0; metric < whole.metrics.size(); ++metric) {
    const auto unseen = std::span(whole.metrics[metric]).first(rows).subspan(seen.metrics[metric].size());
    seen.metrics[metric].insert(seen.metrics[metric].end(), unseen.begin(), unseen.end());
  }
}

}  // namespace

Backtest run_backtest(Forecaster& forecaster, const Series& series, const BacktestPlan& plan) {
  ensure(plan.steps > 0 && plan.rows < series.rows(), "a backtest has steps, and a row to start from");
  const std::size_t rows_per_fit = std::max(kLeastRowsPerFit, steps_in(kDay, series.step_ms));
  const std::size_t fits = std::clamp(plan.rows / rows_per_fit, kLeastFits, kMostFits);
  const std::size_t per_fit = std::clamp<std::size_t>(kStepsPerFit / plan.steps, 1, kForecastsPerFit);
  const std::vector<std::size_t> origins =
      scatter_over(series.rows() - plan.rows, series.rows() - 1, fits * per_fit);
  const std::vector<double> levels = levels_for(plan.quantile);

  Series seen{.begin = series.begin, .step_ms = series.step_ms};
  seen.metrics.resize(series.metrics.size());
  Backtest backtest;
  BacktestScore sums;
  for (std::size_t index = 0; index < origins.size(); ++index) {
    reveal(series, origins[index], seen);
    if (index % ((origins.size() + fits - 1) / fits) == 0) forecaster.fit(seen);
    const auto rest = std::span(series.metrics.front()).subspan(seen.rows());
    const auto outcomes = rest.first(std::min(rest.size(), plan.steps));
    if (std::ranges::none_of(outcomes, is_known)) continue;
    const std::optional<Forecast> forecast = forecaster.predict(seen, plan.steps, levels);
    if (!forecast) continue;
    ++backtest.forecasts;
    backtest.outcomes += add_scores(*forecast, outcomes, sums);
    if (outcomes.size() == plan.steps) backtest.furthest.push_back(point_at(*forecast, plan.steps - 1));
  }
  if (backtest.outcomes > 0) backtest.score = mean_of(sums, backtest.outcomes);
  return backtest;
}

std::vector<LoadPoint> forecast_load(Forecaster& forecaster, const Series& series, std::size_t steps,
                                     double quantile) {
  const std::optional<Forecast> forecast = forecaster.predict(series, steps, levels_for(quantile));
  std::vector<LoadPoint> points;
  for (std::size_t step = 0; forecast && step < steps; ++step) points.push_back(point_at(*forecast, step));
  return points;
}

}  // namespace berth
