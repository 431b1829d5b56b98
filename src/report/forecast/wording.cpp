#include "report/forecast/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "formats/values.h"
#include "predict/load/spacing.h"
#include "report/figures.h"

namespace berth::forecast_wording {
namespace {

constexpr std::size_t kTableSteps = 12;
constexpr std::size_t kEnoughForecasts = 30;
// A band that misses twice as often as it should.
constexpr double kPoorBand = 1 - 2 * (1 - kBandShare);

std::string time_text(const ForecastResult& result, Millis time) {
  if (!result.dated) return seconds_text(time);
  const bool whole_minutes = result.history.begin % kMinute == 0 && result.history.step_ms % kMinute == 0;
  if (whole_minutes) return date_text(time);
  const Millis past_minute = (time % kMinute + kMinute) % kMinute;
  return date_text(time) + (past_minute < 10 * kSecond ? ":0" : ":") + seconds_text(past_minute);
}

std::string rows_as_duration(const ForecastResult& result, std::size_t rows) {
  return duration_text(static_cast<Millis>(rows) * result.history.step_ms);
}

const Backtest& requested_backtest(const ForecastResult& result) {
  return result.backtests[result.requested].backtest;
}

}  // namespace

std::string amount_text(double amount, double typical) {
  if (typical == 0) return fmt::format("{:.4g}", amount);
  const auto magnitude = static_cast<int>(std::floor(std::log10(typical)));
  if (magnitude < -4 || magnitude > 12) return fmt::format("{:.3e}", amount);
  return number_text(amount, std::max(0, 3 - magnitude));
}

double typical_amount(const ForecastResult& result) {
  double largest = 0;
  for (const LoadPoint& point : result.forecast) {
    largest = std::max({largest, std::abs(point.lower), std::abs(point.upper)});
  }
  return largest;
}

std::string level_text(double level) { return fmt::format("{:.10g}%", 100 * level); }

std::string series_description(const ForecastResult& result) {
  const Series& history = result.history;
  const std::size_t missing = result.missing_rows();
  return fmt::format("{} of {}, every {}{}, up to {} {}.", quantity_text(history.rows() - missing, "sample"),
                     result.metric, duration_text(history.step_ms),
                     missing == 0 ? "" : fmt::format(" with {} missing", whole_text(missing)),
                     time_text(result, history.time_of(history.rows() - 1)), result.dated ? "UTC" : "s");
}

std::string backtest_description(const ForecastResult& result) {
  return fmt::format("{} up to {} ahead over the last {}, each from earlier rows only",
                     quantity_text(requested_backtest(result).forecasts, "forecast"),
                     duration_text(result.horizon_ms()), rows_as_duration(result, result.plan.rows));
}

std::string choice_sentence(const ForecastResult& result) {
  const std::string& requested = result.backtests[result.requested].model;
  if (requested == result.choice.model) return fmt::format("The model is {}, as asked.", requested);
  return fmt::format("The model is {}, which {} chose because {}.", result.choice.model, requested,
                     result.choice.reason);
}

std::string conclusion(const ForecastResult& result) {
  const LoadPoint& last = result.forecast.back();
  const double typical = typical_amount(result);
  std::string text =
      fmt::format("In {}, expect {} to be about {}, with a {} chance of at most {}.",
                  duration_text(result.horizon_ms()), result.metric, amount_text(last.median, typical),
                  level_text(result.plan.quantile), amount_text(last.asked, typical));
  if (const auto& score = requested_backtest(result).score) {
    text += fmt::format(" In the backtest that quantile held {} of the time.",
                        percent_text(score->quantile_held));
  }
  return text;
}

std::vector<std::string> caveats(const ForecastResult& result) {
  std::vector<std::string> found;
  const Backtest& backtest = requested_backtest(result);
  if (backtest.forecasts < kEnoughForecasts || result.plan.rows < 2 * result.plan.steps) {
    found.emplace_back(
        "There are too few samples to test a forecast this long, so its band may be far too narrow.");
  } else if (backtest.score && backtest.score->band_held < kPoorBand) {
    found.push_back(fmt::format("The {} band held only {} of the time in the backtest.",
                                level_text(kBandShare), percent_text(backtest.score->band_held)));
  }
  const Samples known = Samples{result.samples(), 0, 1}.trimmed();
  if (const std::size_t stale = result.history.rows() - static_cast<std::size_t>(known.end()); stale > 0) {
    found.push_back(
        fmt::format("The last {} of the series has no samples.", rows_as_duration(result, stale)));
  }
  return found;
}

Table forecast_table(const ForecastResult& result, bool all) {
  const std::string band = level_text(kBandShare) + " band";
  Table table{.columns = {{result.dated ? "Time (UTC)" : "Time (s)", Align::kLeft},
                          {"Ahead"},
                          {"Median"},
                          {band + " from"},
                          {band + " to"},
                          {level_text(result.plan.quantile) + " quantile"}}};
  const double typical = typical_amount(result);
  for (const std::size_t lead :
       spread_over(1, result.forecast.size(), all ? result.forecast.size() : kTableSteps)) {
    const LoadPoint& point = result.forecast[lead - 1];
    table.rows.push_back({{time_text(result, point.time), rows_as_duration(result, lead),
                           amount_text(point.median, typical), amount_text(point.lower, typical),
                           amount_text(point.upper, typical), amount_text(point.asked, typical)}});
  }
  return table;
}

Table backtest_table(const ForecastResult& result) {
  Table table{.columns = {{"Model", Align::kLeft},
                          {"Mean error"},
                          {"Pinball loss"},
                          {"Band width"},
                          {level_text(kBandShare) + " band held"},
                          {level_text(result.plan.quantile) + " quantile held"}}};
  const double typical = requested_backtest(result).score.value_or(BacktestScore()).error;
  for (const auto& [model, backtest] : result.backtests) {
    if (!backtest.score) continue;
    const BacktestScore& score = *backtest.score;
    table.rows.push_back(
        {.cells = {model, amount_text(score.error, typical), amount_text(score.pinball_loss, typical),
                   amount_text(score.band_width, typical), percent_text(score.band_held),
                   percent_text(score.quantile_held)},
         .kind = &backtest == &requested_backtest(result) ? RowKind::kBest : RowKind::kPlain});
  }
  return table;
}

}  // namespace berth::forecast_wording
