#include "platforms/prometheus/service_metrics.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "formats/series/series_reader.h"
#include "platforms/prometheus/selectors.h"
#include "platforms/prometheus/table.h"

namespace berth {
namespace {

// The services whose rounds start together share one look at all targets.
constexpr Millis kTargetsKept = kSecond;

[[noreturn]] void fail_on_several(std::size_t count) {
  throw RemoteError(RemoteError::Kind::kRefused, "Prometheus",
                    fmt::format("the query gives {} series, not one; put it in sum()", count));
}

std::optional<double> only_value(const PromResult& result) {
  if (result.series.size() > 1) fail_on_several(result.series.size());
  if (result.series.empty()) return std::nullopt;
  return result.series.front().points.back().value;
}

std::string label_of(const PromSeries& series, const std::string& name) {
  const auto found = series.labels.find(name);
  return found == series.labels.end() ? "" : found->second;
}

// Where labels have changed over time, as an instance's do, one series follows another.
std::vector<double> rows_of(const PromResult& result, const PromRange& range) {
  std::vector<double> values((range.to - range.from) / range.step_ms + 1,
                             std::numeric_limits<double>::quiet_NaN());
  for (const PromSeries& part : result.series) {
    for (const PromPoint& point : part.points) {
      const auto row = static_cast<std::size_t>((point.time - range.from) / range.step_ms);
      if (row >= values.size() || std::abs(point.value) > limits::kSeriesValue) continue;
      if (!std::isnan(values[row])) fail_on_several(result.series.size());
      values[row] = point.value;
    }
  }
  return values;
}

}  // namespace

PromServiceMetrics::PromServiceMetrics(const JsonValue& table, ConfigPlace place)
    : table_(prometheus_table(table)), place_(std::move(place)), client_(table_, place_) {}

PromResult PromServiceMetrics::ask(const std::function<PromResult()>& question) {
  try {
    return question();
  } catch (const RemoteError& refusal) {
    if (refusal.kind() != RemoteError::Kind::kDenied) throw;
    // A pod's token is replaced about every hour.
    try {
      client_ = PromClient(table_, place_);
    } catch (const InputError& error) {
      throw RemoteError(refusal.kind(), refusal.what(), error.what());
    }
  }
  return question();
}

PromResult PromServiceMetrics::instant(const std::string& query, Millis now) {
  return ask([&] { return client_.instant(query, now); });
}

// A failed scrape ends a target's series, and so lowers a sum as if its load had gone. Asking only about the
// failing targets keeps the look into the past cheap.
std::optional<std::string> PromServiceMetrics::unscraped_target(const std::string& selector, Millis now) {
  if (!failing_at_ || std::abs(now - *failing_at_) >= kTargetsKept) {
    failing_ = instant("up == 0", now).series;
    failing_at_ = now;
  }
  if (failing_.empty()) return std::nullopt;
  std::vector<std::string> instances;
  for (const PromSeries& target : failing_) instances.push_back(label_of(target, "instance"));
  const std::string query = fmt::format("count by (job, instance) (last_over_time({}[1h]))",
                                        narrowed_selector(selector, "instance", instances));
  for (const PromSeries& source : instant(query, now).series) {
    const auto is_source = [&](const PromSeries& target) {
      return label_of(target, "job") == label_of(source, "job") &&
             label_of(target, "instance") == label_of(source, "instance");
    };
    if (std::ranges::any_of(failing_, is_source)) return label_of(source, "instance");
  }
  return std::nullopt;
}

MetricReading PromServiceMetrics::read(const MetricSource& source, Millis now) {
  MetricReading reading{.value = only_value(instant(source.query, now))};
  if (!reading.value || std::abs(*reading.value) > limits::kSeriesValue) return {};
  // A result bears the time of the question, though Prometheus repeats a dead series for five minutes.
  const std::string selector = source.time_query ? "" : first_selector(source.query);
  const std::string time_query =
      source.time_query.value_or(selector.empty() ? "" : "max(timestamp(" + selector + "))");
  if (time_query.empty()) return {.value = reading.value, .sampled = now};
  const std::optional<double> seconds = only_value(instant(time_query, now));
  if (!seconds || std::abs(*seconds) > limits::kSeconds) return reading;
  reading.sampled = from_seconds(*seconds);
  if (!selector.empty()) reading.unscraped = unscraped_target(selector, now);
  return reading;
}

Series PromServiceMetrics::history(const std::vector<MetricSource>& sources, Millis from, Millis to,
                                   Millis step_ms) {
  PromRange range{
      .from = (std::max<Millis>(from, 0) + step_ms - 1) / step_ms * step_ms, .to = to, .step_ms = step_ms};
  Series series{
      .begin = range.from, .step_ms = step_ms, .metrics = std::vector<std::vector<double>>(sources.size())};
  const PromResult load = ask([&] { return client_.range(sources.front().query, range); });
  if (load.series.empty()) return series;
  Millis first = to;
  for (const PromSeries& part : load.series) first = std::min(first, part.points.front().time);
  series.begin = range.from = first / step_ms * step_ms;
  series.metrics.front() = rows_of(load, range);
  for (std::size_t metric = 1; metric < sources.size(); ++metric)
    series.metrics[metric] = rows_of(ask([&] { return client_.range(sources[metric].query, range); }), range);
  return series;
}

}  // namespace berth
