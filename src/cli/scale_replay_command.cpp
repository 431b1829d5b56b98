#include <fmt/format.h>

#include "base/blocked.h"
#include "base/parallel.h"
#include "cli/common_options.h"
#include "cli/outputs.h"
#include "cli/scale_command.h"
#include "cli/scale_setting_options.h"
#include "cli/value_parsers.h"
#include "config/scale_config.h"
#include "formats/text.h"
#include "formats/values.h"
#include "io/clock.h"
#include "report/scale_report.h"

namespace berth {
namespace {

constexpr double kDefaultPrice = 0.05;
constexpr double kMostPrice = 1e12;

// These two read the series, and return the settings that the flags may change.
ScaleSettings read_file(const Arguments& args, const Console& console, ScaleComparison& comparison) {
  if (!args.has("--capacity")) throw InputError("--capacity is required; see 'berth scale replay --help'");
  if (args.has("--span") || args.has("--config")) throw InputError("--span and --config go with --service");
  std::vector<std::string> warnings;
  comparison.source = args.required("SERIES.csv");
  comparison.input = read_series(comparison.source, warnings);
  console.warn_all(warnings);
  ScaleSettings settings{.step_ms = comparison.input.series.step_ms};
  for (const std::string& name : comparison.input.names) settings.metrics.push_back({.name = name});
  // Coarse rows need longer to give enough of them.
  constexpr Millis kLeastHistoryRows = 336;
  settings.history_ms = std::clamp(kLeastHistoryRows * settings.step_ms, settings.history_ms, 3650 * kDay);
  return settings;
}

ScaleSettings read_service(const Arguments& args, ScaleComparison& comparison) {
  const ScaleConfig config = load_scale_config(config_path(args));
  const ScaledService& service = config.service(args.required("--service"));
  const ScaleSettings& settings = service.settings;
  const Millis span = args.parsed("--span", parse_duration).value_or(settings.history_ms);
  if (span / settings.step_ms > static_cast<Millis>(limits::kSeriesCells / settings.metrics.size()))
    throw InputError("--span", fmt::format("would hold over {} samples", limits::kSeriesCells));
  const Millis now = wall_clock();
  comparison.source = service.name + " in Prometheus";
  comparison.input = {
      .series = config.connect_metrics()->history(service.sources, now - span, now, settings.step_ms),
      .dated = true};
  if (comparison.input.series.rows() == 0)
    throw Blocked(
        fmt::format("Prometheus has no load for {} in the last {}", service.name, duration_text(span)));
  for (const ScaleMetric& metric : settings.metrics) comparison.input.names.push_back(metric.name);
  return settings;
}

ScaleSettings read_input(const Arguments& args, const Console& console, ScaleComparison& comparison) {
  if (args.has("SERIES.csv") == args.has("--service"))
    throw InputError("give either SERIES.csv or --service; see 'berth scale replay --help'");
  return args.has("--service") ? read_service(args, comparison) : read_file(args, console, comparison);
}

Millis start_of(const Arguments& args, const SeriesFile& input) {
  const Series& series = input.series;
  const Millis last = series.time_of(series.rows() - 1);
  const Millis from = args.parsed("--from", parse_time).value_or(series.begin);
  if (from >= series.begin && from <= last) return from;
  const auto text = input.dated ? iso_time_text : seconds_text;
  throw InputError("--from", fmt::format("{} is outside the series, which runs from {} to {}", text(from),
                                         text(series.begin), text(last)));
}

std::vector<std::string_view> policies_of(const Arguments& args) {
  const Names asked = args.some_chosen("--policy", names_of(scale_policies()));
  if (asked.size() > 1 && args.has("--decisions")) throw InputError("--decisions", "takes one --policy");
  // In one order, since reports set the last against the HPA.
  std::vector<std::string_view> policies;
  for (const ScalePolicyInfo& info : scale_policies()) {
    if (asked.empty() || std::ranges::count(asked, info.name) > 0) policies.push_back(info.name);
  }
  return policies;
}

ExitStatus replay(const Arguments& args, Console& console) {
  const std::vector<std::string_view> policies = policies_of(args);
  ScaleComparison comparison{
      .price = args.parsed("--price", number_between(0, kMostPrice)).value_or(kDefaultPrice),
      .runs = std::vector<ScaleRun>(policies.size())};
  comparison.settings = with_setting_flags(args, read_input(args, console, comparison));
  comparison.from = start_of(args, comparison.input);
  Outputs outputs(args, console, {args.text("SERIES.csv").value_or(""), args.text("--config").value_or("")});
  outputs.open("--decisions");
  outputs.open("--report");

  console.during("Replaying", [&] {
    parallel_for(policies.size(), read_threads(args), [&](std::size_t index) {
      comparison.runs[index] = replay_scaling(policies[index], comparison.settings, comparison.input.series,
                                              comparison.first_row());
    });
  });
  outputs.write({{"--decisions", [&comparison] { return scale_decisions(comparison); }},
                 {"--report", [&comparison] { return scale_html(comparison); }}});
  outputs.results() << (args.has("--json") ? scale_json(comparison) : scale_text(comparison));
  return ExitStatus::kDone;
}

Options replay_flags() {
  return {
      {.name = "--service",
       .value = "NAME",
       .help = "Take the history from Prometheus, and settings from berth.toml"},
      {.name = "--span",
       .value = "DURATION",
       .help = "How far back to read it (default: the service's history)"},
      config_option(),
      {.name = "--policy",
       .value = "NAME",
       .help = "A policy to replay (default: all)",
       .repeatable = true,
       .choices = names_of(scale_policies())},
      {.name = "--from", .value = "TIME", .help = "Earlier rows are only history (default: the first row)"},
      {.name = "--price", .value = "PRICE", .help = "Of one replica for an hour (default: 0.05)"},
      json_option(),
      {.name = "--decisions",
       .value = "FILE",
       .help = "Write the policy's counts as CSV; berth's by default"},
      report_option(),
      threads_option()};
}

}  // namespace

Command scale_replay_command() {
  return {
      .name = "replay",
      .summary = "Compare autoscalers on a recorded series of load",
      .glossary = glossary_of("Policies", scale_policies()),
      .examples = {"berth scale replay examples/web-requests.csv --capacity 50",
                   "berth scale replay --service web --span 30d",
                   "berth scale replay load.csv --capacity 200 --capacity cpu=1.5 --report scale.html"},
      .positionals = {{.name = "SERIES.csv",
                       .help =
                           "A table with time, the load, then any related metrics; - for standard input"}},
      .options = replay_flags() + scale_setting_options(),
      .run = replay};
}

}  // namespace berth
