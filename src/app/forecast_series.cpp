#include "app/forecast_series.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "formats/text.h"

namespace berth {
namespace {

constexpr std::size_t kMostDefaultSteps = 360;
constexpr Millis kDefaultBacktest = 7 * kDay;
constexpr std::size_t kLeastDefaultBacktestRows = 200;
constexpr std::size_t kLeastDefaultBacktestHorizons = 8;

std::size_t find_metric(const SeriesFile& input, const std::optional<std::string>& name) {
  if (!name) return 0;
  auto found = std::ranges::find(input.names, *name);
  if (found == input.names.end()) found = std::ranges::find(input.names, column_key(*name), column_key);
  if (found == input.names.end()) {
    throw InputError("--metric", fmt::format("no column of numbers is named {}; choose from {}",
                                             in_quotes(*name), fmt::join(input.names, ", ")));
  }
  const auto metric = static_cast<std::size_t>(found - input.names.begin());
  if (std::ranges::none_of(input.series.metrics[metric], is_known)) {
    throw InputError("--metric", in_quotes(*name) + " has no value in any row");
  }
  return metric;
}

BacktestPlan plan_for(const Series& series, const ForecastRequest& request) {
  const Millis step_ms = series.step_ms;
  const std::size_t steps = request.horizon_ms ? steps_in(*request.horizon_ms, step_ms)
                                               : std::min(steps_in(kHour, step_ms), kMostDefaultSteps);
  if (steps > kMostForecastSteps) {
    throw InputError("--horizon",
                     fmt::format("is {} steps of {}, and the limit is {}; shorten it, or use coarser rows",
                                 steps, duration_text(step_ms), kMostForecastSteps));
  }
  const std::size_t rows = request.backtest_ms
                               ? steps_in(*request.backtest_ms, step_ms)
                               : std::max({steps_in(kDefaultBacktest, step_ms), kLeastDefaultBacktestRows,
                                           kLeastDefaultBacktestHorizons * steps});
  // The models learn from the other half.
  return {.steps = steps, .quantile = request.quantile, .rows = std::min(rows, series.rows() / 2)};
}

}  // namespace

ForecastResult forecast_series(const SeriesFile& input, const ForecastRequest& request) {
  const std::size_t metric = find_metric(input, request.metric);
  ForecastResult result{.file = request.file,
                        .metric = input.names[metric],
                        .dated = input.dated,
                        .history = {.begin = input.series.begin,
                                    .step_ms = input.series.step_ms,
                                    .metrics = {input.series.metrics[metric]}},
                        .plan = plan_for(input.series, request)};
  // A multivariate model takes longer the more columns there are, so it is tested only on request.
  std::vector<const ForecasterInfo*> models;
  for (const ForecasterInfo& info : forecasters()) {
    if (&info == &find_forecaster(request.model)) {
      result.requested = models.size();
    } else if (info.multivariate) {
      continue;
    }
    models.push_back(&info);
  }
  result.backtests.resize(models.size());
  Series with_related;
  if (models[result.requested]->multivariate) {
    with_related = input.series;
    std::swap(with_related.metrics.front(), with_related.metrics[metric]);
  }

  const ForecastSettings settings{.horizon_ms = result.horizon_ms(), .calibrate = request.calibrate};
  parallel_for(models.size(), 0, [&](std::size_t index) {
    const ForecasterInfo& info = *models[index];
    const Series& series = info.multivariate ? with_related : result.history;
    const std::unique_ptr<Forecaster> forecaster = info.make(settings);
    result.backtests[index] = {.model = std::string(info.name),
                               .backtest = run_backtest(*forecaster, series, result.plan)};
    if (index != result.requested) return;
    // It goes on from its backtest, so it brings the record that it made there.
    forecaster->fit(series);
    result.forecast = forecast_load(*forecaster, series, result.plan.steps, request.quantile);
    result.choice =
        forecaster->choice().value_or(ModelChoice{.model = request.model, .reason = "it was asked for"});
  });
  return result;
}

}  // namespace berth
