#include "cli/scale_setting_options.h"

#include <fmt/format.h>

#include <set>

#include "cli/value_parsers.h"
#include "formats/numbers.h"
#include "formats/series/series_reader.h"
#include "formats/text.h"
#include "formats/values.h"

namespace berth {
namespace {

// "4/1m" or "50%/5m". Given twice, the larger change is allowed.
std::optional<RateLimit> rate_limit(const Arguments& args, const std::string& flag) {
  std::optional<RateLimit> limit;
  args.all_parsed(flag, [&](const std::string& text) {
    const std::size_t slash = text.find('/');
    const std::string amount = text.substr(0, slash);
    const Millis period_ms = slash == std::string::npos ? kMinute : parse_duration(text.substr(slash + 1));
    if (!limit) limit = RateLimit{.period_ms = period_ms};
    if (limit->period_ms != period_ms) throw InputError("both limits must have the same period");
    if (amount.ends_with('%')) return (limit->share = parse_share(amount));
    const double count = checked_number(parse_number(amount), 1, kMostReplicas);
    if (count != std::floor(count))
      throw InputError("takes whole replicas, as in 4/1m, or a share, as in 50%/1m");
    limit->replicas = static_cast<int>(count);
    return count;
  });
  return limit;
}

ScaleMetric& metric_named(std::vector<ScaleMetric>& metrics, const std::string& name) {
  std::vector<std::string_view> names;
  for (ScaleMetric& metric : metrics) {
    if (metric.name == name) return metric;
    names.push_back(metric.name);
  }
  for (ScaleMetric& metric : metrics) {
    if (column_key(metric.name) == column_key(name)) return metric;
  }
  throw InputError(fmt::format("no column of numbers is named {}; choose from {}", in_quotes(name),
                               fmt::join(names, ", ")));
}

std::vector<ScaleMetric> metrics_of(const Arguments& args, std::vector<ScaleMetric> metrics) {
  std::set<const ScaleMetric*> given;
  args.all_parsed("--capacity", [&](const std::string& text) {
    const std::size_t equals = text.rfind('=');
    const bool named = equals != std::string::npos;
    ScaleMetric& metric = named ? metric_named(metrics, text.substr(0, equals)) : metrics.front();
    if (!given.insert(&metric).second) throw InputError(in_quotes(metric.name) + " has two capacities");
    const double capacity = parse_number(named ? text.substr(equals + 1) : text);
    if (capacity <= 0) throw InputError("must be above zero");
    metric.capacity = capacity;
    return capacity;
  });
  args.all_parsed("--outside",
                  [&](const std::string& name) { return (metric_named(metrics, name).outside = true); });
  return metrics;
}

Names branch_names() { return {kBranchNames.begin(), kBranchNames.end()}; }

}  // namespace

ScaleSettings with_setting_flags(const Arguments& args, ScaleSettings settings) {
  settings.metrics = metrics_of(args, settings.metrics);
  if (args.has("--max-rise")) settings.rise = rate_limit(args, "--max-rise");
  if (args.has("--max-fall")) settings.fall = rate_limit(args, "--max-fall");
  for (const auto& [flag, duration] : {std::pair{"--startup", &settings.startup_ms},
                                       {"--stabilization", &settings.stabilization_ms},
                                       {"--history", &settings.history_ms},
                                       {"--retrain", &settings.retrain_ms}}) {
    *duration = args.parsed(flag, parse_duration).value_or(*duration);
  }
  for (const auto& [flag, share] : {std::pair{"--shortfall", &settings.shortfall},
                                    {"--target", &settings.reactive_target},
                                    {"--aggregation", &settings.aggregation}}) {
    *share = args.parsed(flag, parse_fraction).value_or(*share);
  }
  for (const auto& [flag, count] :
       {std::pair{"--min-replicas", &settings.min_replicas}, {"--max-replicas", &settings.max_replicas}}) {
    *count = static_cast<int>(args.whole_number(flag, 1, kMostReplicas).value_or(*count));
  }
  for (const std::string& branch : args.chosen("--without", branch_names()))
    settings.branches[position_among(branch, branch_names())] = false;
  check_scale_settings(settings);
  return settings;
}

std::vector<Option> scale_setting_options() {
  const Options of_service{
      {.name = "--capacity",
       .value = "LOAD",
       .help = "What one replica serves; COLUMN=AMOUNT for another metric",
       .repeatable = true},
      {.name = "--startup", .value = "DURATION", .help = "Until a new replica serves (default: 180s)"},
      {.name = "--shortfall",
       .value = "SHARE",
       .help = "Rows in which load may exceed capacity (default: 1%)"},
      {.name = "--target", .value = "SHARE", .help = "The use that hpa aims for (default: 70%)"},
      {.name = "--min-replicas", .value = "N", .help = "The fewest replicas (default: 1)"},
      {.name = "--max-replicas", .value = "N", .help = "The most replicas"},
      {.name = "--max-rise",
       .value = "RATE",
       .help = "The fastest rise, as 4/1m or 100%/1m",
       .repeatable = true},
      {.name = "--max-fall", .value = "RATE", .help = "The fastest fall, likewise", .repeatable = true},
      {.name = "--stabilization",
       .value = "DURATION",
       .help = "Keep what was needed this recently (default: 5m)"}};
  const Options of_forecasts{
      {.name = "--history", .value = "DURATION", .help = "How much to learn from (default: 14d)"},
      {.name = "--retrain", .value = "DURATION", .help = "How often to learn (default: 1d)"},
      {.name = "--outside",
       .value = "COLUMN",
       .help = "A series that is not the service's own",
       .repeatable = true},
      {.name = "--aggregation",
       .value = "SHARE",
       .help = "The quantile across starix's branches (default: 50%)"},
      {.name = "--without",
       .value = "BRANCH",
       .help = "Omit seasonal, temporal, autoregressive or exogenous",
       .repeatable = true,
       .choices = branch_names()}};
  return grouped("The service", of_service) + grouped("Forecasts", of_forecasts);
}

}  // namespace berth
