#include <algorithm>

#include "report/document.h"
#include "report/forecast/forecast.h"
#include "report/forecast/wording.h"

namespace berth {
namespace {

// A page shows this many horizons of history, and enough rows for a trend to be seen.
constexpr std::size_t kHorizonsShown = 7;
constexpr std::size_t kLeastRowsShown = 48;

Json point_json(const LoadPoint& point) {
  return {{"time_s", to_seconds(point.time)},
          {"median", point.median},
          {"lower", point.lower},
          {"upper", point.upper},
          {"quantile", point.asked}};
}

Json backtest_json(const ModelBacktest& entry) {
  const auto& score = entry.backtest.score;
  const auto figure = [&score](double BacktestScore::* field) {
    return score ? Json((*score).*field) : Json();
  };
  return {{"model", entry.model},
          {"forecasts", entry.backtest.forecasts},
          {"outcomes", entry.backtest.outcomes},
          {"mean_error", figure(&BacktestScore::error)},
          {"pinball_loss", figure(&BacktestScore::pinball_loss)},
          {"band_width", figure(&BacktestScore::band_width)},
          {"band_held", figure(&BacktestScore::band_held)},
          {"quantile_held", figure(&BacktestScore::quantile_held)}};
}

Json document(const ForecastResult& result) {
  const Series& history = result.history;
  Json json;
  json["series"] = {{"file", result.file},
                    {"metric", result.metric},
                    {"dated", result.dated},
                    {"begin_s", to_seconds(history.begin)},
                    {"step_s", to_seconds(history.step_ms)},
                    {"rows", history.rows()},
                    {"missing_rows", result.missing_rows()}};
  json["horizon_s"] = to_seconds(result.horizon_ms());
  json["quantile"] = result.plan.quantile;
  json["band"] = kBandShare;
  json["model"] = result.backtests[result.requested].model;
  json["chosen_model"] = result.choice.model;
  json["reason"] = result.choice.reason;
  json["caveats"] = forecast_wording::caveats(result);
  json["forecast"] = array_json(result.forecast, point_json);
  json["backtest_s"] = to_seconds(static_cast<Millis>(result.plan.rows) * history.step_ms);
  json["backtest"] = array_json(result.backtests, backtest_json);
  return json;
}

Json sample_json(const ForecastResult& result, std::size_t row) {
  const double sample = result.samples()[row];
  return {{"time_s", to_seconds(result.history.time_of(row))},
          {"actual", is_known(sample) ? Json(sample) : Json()}};
}

}  // namespace

std::string forecast_json(const ForecastResult& result) { return document_text(document(result)); }

std::string forecast_chart_json(const ForecastResult& result) {
  const Series& history = result.history;
  Json json = document(result);
  const std::size_t shown =
      std::min(history.rows(), std::max(kLeastRowsShown, kHorizonsShown * result.plan.steps));
  Json& latest = json["history"] = Json::array();
  for (std::size_t row = history.rows() - shown; row < history.rows(); ++row) {
    latest.push_back(sample_json(result, row));
  }
  json["tested"] =
      array_json(result.backtests[result.requested].backtest.furthest, [&](const LoadPoint& point) {
        Json tested = point_json(point);
        tested.update(
            sample_json(result, static_cast<std::size_t>((point.time - history.begin) / history.step_ms)));
        return tested;
      });
  return dump(json, -1);
}

}  // namespace berth
