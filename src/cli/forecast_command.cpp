#include "app/forecast_series.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/outputs.h"
#include "cli/value_parsers.h"
#include "formats/values.h"
#include "report/forecast/forecast.h"

namespace berth {
namespace {

double parse_quantile(const std::string& text) {
  const double level = parse_share(text);
  if (level <= 0 || level >= 1) throw InputError("must be above 0% and below 100%");
  return level;
}

std::string_view parse_model(const std::string& text) { return find_forecaster(text).name; }

ExitStatus forecast(const Arguments& args, Console& console) {
  ForecastRequest request{.file = args.required("SERIES.csv"),
                          .metric = args.text("--metric"),
                          .horizon_ms = args.parsed("--horizon", parse_length),
                          .backtest_ms = args.parsed("--backtest", parse_length),
                          .calibrate = !args.has("--uncalibrated")};
  request.model = args.parsed("--model", parse_model).value_or(request.model);
  request.quantile = args.parsed("--quantile", parse_quantile).value_or(request.quantile);

  std::vector<std::string> warnings;
  const SeriesFile input = read_series(request.file, warnings);
  console.warn_all(warnings);
  Outputs outputs(args, console, {request.file});
  outputs.open("--report");

  const ForecastResult result =
      console.during("Forecasting", [&] { return forecast_series(input, request); });
  outputs.write({{"--report", [&result] { return forecast_html(result); }}});
  outputs.results() << (args.has("--json") ? forecast_json(result)
                                           : forecast_text(result, args.has("--all")));
  return ExitStatus::kDone;
}

}  // namespace

Command forecast_command() {
  return {
      .name = "forecast",
      .summary = "Forecast a series of load, with bands and a backtest",
      .glossary = glossary_of("Models", forecasters()),
      .examples = {"berth forecast examples/web-requests.csv",
                   "berth forecast load.csv --horizon 1d --quantile 99% --report forecast.html"},
      .positionals = {{.name = "SERIES.csv",
                       .help = "A table with time, then the load; - for standard input",
                       .required = true}},
      .options = {{.name = "--horizon", .value = "DURATION", .help = "How far ahead (default: 1h)"},
                  {.name = "--quantile",
                   .value = "SHARE",
                   .help = "A level to forecast and score (default: 95%)"},
                  {.name = "--model",
                   .value = "NAME",
                   .help = "The model that forecasts (default: auto)",
                   .choices = names_of(forecasters())},
                  {.name = "--metric", .value = "COLUMN", .help = "Forecast this column instead of the load"},
                  {.name = "--backtest", .value = "DURATION", .help = "How far back to test (default: 7d)"},
                  {.name = "--uncalibrated", .help = "Keep the Gaussian processes' normal bands"},
                  all_option(),
                  json_option(),
                  report_option()},
      .run = forecast};
}

}  // namespace berth
