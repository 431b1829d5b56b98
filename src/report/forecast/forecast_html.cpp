// The ids of the charts and legends are those that web/forecast/main.ts fills.
#include "report/forecast/forecast.h"
#include "report/forecast/wording.h"
#include "report/html.h"
#include "report/web_assets.h"

namespace berth {
namespace {

namespace wording = forecast_wording;

Html header(const ForecastResult& result) {
  return opening_html({.kind = "load forecast",
                       .title = result.file,
                       .description = wording::series_description(result),
                       .conclusion = wording::conclusion(result)});
}

Html forecast(const ForecastResult& result) {
  Html content = Html::labelled("p", wording::choice_sentence(result));
  content += caveats_html(wording::caveats(result));
  content += chart_html("forecast-chart", result.metric,
                        "The latest samples, then the next " + duration_text(result.horizon_ms()) + '.');
  return section_html("forecast", "Forecast",
                      content + legend_html("forecast-legend") + table_html(wording::forecast_table(result)));
}

Html backtest(const ForecastResult& result) {
  const Html chart = chart_html(
      "backtest-chart", "The forecasts of " + result.backtests[result.requested].model,
      "What happened, beside what was forecast " + duration_text(result.horizon_ms()) + " before.");
  return section_html("backtest", "Backtest",
                      Html::labelled("p", wording::backtest_description(result) + '.') +
                          table_html(wording::backtest_table(result)) + chart +
                          legend_html("backtest-legend"));
}

Html definitions() {
  return section_html(
      "definitions", "Definitions",
      definitions_html(
          {{"Band", "The range that should hold 95% of outcomes, with as many above it as below."},
           {"Quantile", "The value that the stated share of outcomes should stay at or under."},
           {"Mean error", "How far the median was from the outcome, over every step of every forecast."},
           {"Pinball loss",
            "The error of the 5, 25, 50, 75 and 95% quantiles, each side weighted by its level. It rewards "
            "bands that are both narrow and right. Lower is better."}}));
}

}  // namespace

std::string forecast_html(const ForecastResult& result) {
  return page_text({.title = result.file + " · Berth",
                    .body = header(result) + forecast(result) + backtest(result) + definitions(),
                    .data_json = forecast_chart_json(result),
                    .script = kForecastScript});
}

}  // namespace berth
