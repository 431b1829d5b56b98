#include "formats/series/series_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "formats/numbers.h"
#include "formats/series/even_steps.h"
#include "formats/table/table_reader.h"
#include "formats/table/time_span.h"
#include "formats/text.h"

namespace berth {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
constexpr Millis kAssumedStep = 5 * kMinute;
// September 2001, counted from 1970. No series counts that many seconds from its own start.
constexpr Millis kLeastUnixTime = 1'000'000'000 * kSecond;

struct Stamp {
  Millis time = 0;
  std::size_t line = 0;
  std::size_t index = 0;  // Among the rows as written.
};

struct MetricColumn {
  std::size_t column = 0;
  std::vector<double> values;  // As written.
  bool has_number = false;
  bool is_text = false;
};

// The load comes first: the column of that name, or else the one after the time.
std::vector<MetricColumn> metric_columns(const TableReader& table, std::size_t time) {
  const std::size_t width = table.headings().size();
  const std::optional<std::size_t> load = table.find("load");
  std::vector<MetricColumn> metrics;
  for (std::size_t after = 1; after < width; ++after) {
    const std::size_t column = (time + after) % width;
    if (table.headings()[column].empty()) continue;
    metrics.insert(column == load ? metrics.begin() : metrics.end(), {.column = column});
  }
  if (metrics.empty()) throw InputError(table.place(), "the header needs a column of load after time");
  if (metrics.size() > limits::kSeriesMetrics) {
    throw InputError(table.place(), fmt::format("has {} metrics, and the limit is {}", metrics.size(),
                                                limits::kSeriesMetrics));
  }
  return metrics;
}

bool is_guessed_load(const TableReader& table) { return table.headings().size() > 2 && !table.find("load"); }

double read_cell(TableReader& table, MetricColumn& metric, bool is_load) {
  if (metric.is_text || !table.has_value(metric.column)) return kMissing;
  std::string_view digits = trimmed(table.text(metric.column));
  // As Prometheus and NumPy write a missing sample.
  if (digits.size() == 3 && lower_case(digits) == "nan") return kMissing;
  if (digits.ends_with('%')) digits = trimmed(digits.substr(0, digits.size() - 1));
  const bool begins_with_text = !metric.has_number && !written_number(digits);
  if (begins_with_text && !is_load) {
    metric.is_text = true;
    return kMissing;
  }
  if (begins_with_text && is_guessed_load(table))
    table.fail(metric.column,
               in_quotes(digits) + " is not a number; if the load is another column, name that load");
  metric.has_number = true;
  return table.number_in(metric.column, digits, -limits::kSeriesValue, limits::kSeriesValue);
}

std::vector<Stamp> read_rows(TableReader& table, std::size_t time, std::vector<MetricColumn>& metrics,
                             std::vector<std::string>& warnings) {
  std::vector<Stamp> stamps;
  TimeSpan span;
  while (table.next()) {
    if ((stamps.size() + 1) * metrics.size() > limits::kSeriesCells) {
      throw InputError(table.place(),
                       fmt::format("the series exceeds the limit of {} cells", limits::kSeriesCells));
    }
    stamps.push_back({.time = span.read(table, time), .line = table.line(), .index = stamps.size()});
    for (MetricColumn& metric : metrics) {
      metric.values.push_back(read_cell(table, metric, &metric == &metrics.front()));
    }
  }
  warn_of_day_numbers(table.file(), span.first(), span.last(), warnings);
  return stamps;
}

// Joined exports repeat rows. Two values for one time are another matter, such as two services in one file.
void order_by_time(std::vector<Stamp>& stamps, const std::vector<MetricColumn>& metrics,
                   const std::string& file) {
  std::ranges::stable_sort(stamps, {}, &Stamp::time);
  for (std::size_t row = 1; row < stamps.size(); ++row) {
    const Stamp& earlier = stamps[row - 1];
    if (stamps[row].time != earlier.time) continue;
    for (const MetricColumn& metric : metrics) {
      const double first = metric.values[earlier.index];
      const double second = metric.values[stamps[row].index];
      if (first == second || (std::isnan(first) && std::isnan(second))) continue;
      throw InputError(fmt::format("{}:{}", file, stamps[row].line),
                       fmt::format("has the time of line {} but other values; a series has one row per time, "
                                   "and local times need their zone",
                                   earlier.line));
    }
  }
  const auto repeats = std::ranges::unique(stamps, {}, &Stamp::time);
  stamps.erase(repeats.begin(), repeats.end());
}

EvenSteps steps_of(const std::vector<Stamp>& stamps, const std::string& file,
                   std::vector<std::string>& warnings) {
  if (stamps.size() == 1) {
    warnings.push_back(
        fmt::format("{}: one row shows no step, so it is taken as {}", file, duration_text(kAssumedStep)));
    return {.begin = stamps.front().time, .step_ms = kAssumedStep};
  }
  std::vector<Millis> times;
  for (const Stamp& stamp : stamps) times.push_back(stamp.time);
  const EvenSteps steps = find_even_steps(times);
  const auto shared =
      std::ranges::adjacent_find(stamps, {}, [&](const Stamp& stamp) { return steps.row_of(stamp.time); });
  if (shared != stamps.end()) {
    warnings.push_back(fmt::format("{}:{}: is in the same {} step as line {}; such rows are averaged", file,
                                   (shared + 1)->line, duration_text(steps.step_ms), shared->line));
  }
  return steps;
}

// A mistyped time is the usual cause, and lies across the longest gap.
[[noreturn]] void refuse_length(const std::vector<Stamp>& stamps, Millis step_ms, const std::string& file) {
  std::size_t after = 1;
  const auto gap = [&](std::size_t row) { return stamps[row].time - stamps[row - 1].time; };
  for (std::size_t row = 2; row < stamps.size(); ++row) {
    if (gap(row) > gap(after)) after = row;
  }
  throw InputError(
      fmt::format("{}:{}", file, stamps[after].line),
      fmt::format("comes {} after line {}; at steps of {} the series exceeds the limit of {} cells",
                  duration_text(gap(after)), stamps[after - 1].line, duration_text(step_ms),
                  limits::kSeriesCells));
}

std::vector<double> on_steps(const MetricColumn& metric, const std::vector<Stamp>& stamps, EvenSteps steps) {
  std::vector<double> values(steps.row_of(stamps.back().time) + 1, kMissing);
  double sharing = 0;
  for (const Stamp& stamp : stamps) {
    const double value = metric.values[stamp.index];
    if (std::isnan(value)) continue;
    double& mean = values[steps.row_of(stamp.time)];
    sharing = std::isnan(mean) ? 1 : sharing + 1;
    mean = std::isnan(mean) ? value : std::lerp(mean, value, 1 / sharing);
  }
  return values;
}

}  // namespace

SeriesFile read_series(const std::filesystem::path& path, std::vector<std::string>& warnings) {
  TableReader table(path, {.columns = {"time"}});
  const std::string header = table.place();
  const std::size_t time = table.column("time");
  std::vector<MetricColumn> metrics = metric_columns(table, time);
  std::vector<Stamp> stamps = read_rows(table, time, metrics, warnings);
  if (stamps.empty()) throw InputError(header, "no row follows the header");
  if (!metrics.front().has_number) {
    throw InputError(header, fmt::format("the load, {}, has no value in any row",
                                         in_quotes(table.headings()[metrics.front().column])));
  }
  if (const std::string& load = table.headings()[metrics.front().column];
      column_key(load) == "id" || column_key(load).ends_with("_id")) {
    warnings.push_back(fmt::format("{}: {} is taken as the load; to take another column, name it load",
                                   header, in_quotes(load)));
  }
  order_by_time(stamps, metrics, table.file());
  const EvenSteps steps = steps_of(stamps, table.file(), warnings);
  if ((steps.row_of(stamps.back().time) + 1) * metrics.size() > limits::kSeriesCells) {
    refuse_length(stamps, steps.step_ms, table.file());
  }

  SeriesFile read{.series = {.begin = steps.begin, .step_ms = steps.step_ms},
                  .dated = table.has_dates() || steps.begin >= kLeastUnixTime};
  for (const MetricColumn& metric : metrics) {
    const std::string& name = table.headings()[metric.column];
    if (metric.is_text) {
      warnings.push_back(fmt::format("{}: ignored the column {}, which holds text", header, in_quotes(name)));
      continue;
    }
    read.names.push_back(name);
    read.series.metrics.push_back(on_steps(metric, stamps, steps));
  }
  return read;
}

}  // namespace berth
