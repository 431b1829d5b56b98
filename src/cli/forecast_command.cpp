#include <fmt/core.h>

#include "app/forecast_series.h"
#include "cli/commands.h"
#include "formats/output_file.h"
#include "formats/values.h"
#include "report/forecast/forecast.h"

namespace berth {
namespace {

Millis parse_length(const std::string& text) {
  const Millis length = parse_duration(text);
  if (length <= 0) throw InputError("must be longer than zero");
  return length;
}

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
  for (const std::string& warning : warnings) console.warn(warning);
  // Opened first, so that a bad path costs no backtest.
  std::optional<OutputFile> report;
  if (const auto path = args.text("--report")) {
    std::error_code absent;
    if (std::filesystem::equivalent(*path, request.file, absent)) {
      throw InputError("--report", fmt::format("'{}' would replace the series", *path));
    }
    report.emplace(*path);
  }

  const ForecastResult result = forecast_series(input, request);
  if (report) {
    report->write(forecast_html(result));
    report->commit();
  }
  console.out << (args.has("--json") ? forecast_json(result) : forecast_text(result));
  return ExitStatus::kDone;
}

std::string footer() {
  std::string text = "Models:\n";
  for (const ForecasterInfo& model : forecasters())
    text += fmt::format("  {:<15} {}\n", model.name, model.summary);
  return text +
         "\nExamples:\n"
         "  berth forecast examples/web-requests.csv\n"
         "  berth forecast load.csv --horizon 1d --quantile 99% --report forecast.html";
}

}  // namespace

Command forecast_command() {
  return {
      .name = "forecast",
      .summary = "Forecast a series of load, with bands and a backtest",
      .footer = footer(),
      .positionals = {{.name = "SERIES.csv", .help = "A table with time, then the load", .required = true}},
      .options =
          {{.name = "--horizon", .value = "DURATION", .help = "How far ahead (default: 1h)"},
           {.name = "--quantile", .value = "SHARE", .help = "A level to forecast and score (default: 95%)"},
           {.name = "--model", .value = "NAME", .help = "The model that forecasts (default: auto)"},
           {.name = "--metric", .value = "COLUMN", .help = "Forecast this column instead of the load"},
           {.name = "--backtest", .value = "DURATION", .help = "How far back to test (default: 7d)"},
           {.name = "--uncalibrated", .help = "Keep the Gaussian processes' normal bands"},
           {.name = "--json", .help = "Print one JSON document instead of tables"},
           {.name = "--report", .value = "FILE.html", .help = "Write a self-contained page with charts"}},
      .run = forecast};
}

}  // namespace berth
