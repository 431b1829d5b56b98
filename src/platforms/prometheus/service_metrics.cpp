#include "platforms/prometheus/service_metrics.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "formats/series_reader.h"
#include "formats/text.h"
#include "platforms/prometheus/queries.h"

namespace berth {
namespace {

constexpr auto kBeforeLabels =
    std::to_array<std::string_view>({"by", "without", "on", "ignoring", "group_left", "group_right"});
constexpr auto kOperators =
    std::to_array<std::string_view>({"and", "or", "unless", "bool", "offset", "atan2", "inf", "nan"});

// The keys about VMs may share the table.
JsonObject checked_table(const JsonValue& table) {
  std::vector<std::string_view> keys = PromClient::keys();
  for (const std::string_view key : PromQueries::keys()) keys.push_back(key);
  return {table, keys};
}

bool is_name_letter(char letter) {
  return is_letter(letter) || is_digit(letter) || letter == '_' || letter == ':';
}

// Takes a name, a number, a string or one other character off the front, after any spaces and comments.
std::string_view take_token(std::string_view& rest) {
  while (!rest.empty() && (rest.front() == '#' || static_cast<unsigned char>(rest.front()) <= ' '))
    rest.remove_prefix(rest.front() == '#' ? std::min(rest.find('\n'), rest.size()) : 1);
  if (rest.empty()) return {};
  const char first = rest.front();
  std::size_t size = 1;
  if (is_name_letter(first)) {
    while (size < rest.size() && is_name_letter(rest[size])) ++size;
  } else if (first == '"' || first == '\'' || first == '`') {
    while (size < rest.size() && rest[size] != first) size += rest[size] == '\\' && first != '`' ? 2 : 1;
    size = std::min(size + 1, rest.size());
  }
  const std::string_view token = rest.substr(0, size);
  rest.remove_prefix(size);
  return token;
}

// Up to and including `last`.
std::string take_until(std::string_view& rest, std::string_view last) {
  std::string taken;
  for (std::string_view token; token != last && !rest.empty(); taken += token) token = take_token(rest);
  return taken;
}

bool is_among(std::string_view token, std::span<const std::string_view> words) {
  return std::ranges::count(words, lower_case(token)) > 0;
}

[[noreturn]] void fail_on_several(std::size_t count) {
  throw RemoteError(RemoteError::Kind::kRefused, "Prometheus",
                    fmt::format("the query gives {} series, not one; put it in sum()", count));
}

std::optional<double> only_value(const PromResult& result) {
  if (result.series.size() > 1) fail_on_several(result.series.size());
  if (result.series.empty()) return std::nullopt;
  return result.series.front().points.back().value;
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

std::string first_selector(std::string_view query) {
  while (!query.empty()) {
    const std::string_view token = take_token(query);
    if (token == "{") return '{' + take_until(query, "}");
    if (token == "[") take_until(query, "]");
    if (token.empty() || !is_name_letter(token.front()) || is_digit(token.front())) continue;
    std::string_view ahead = query;
    const std::string_view next = take_token(ahead);
    if (next == "(" && is_among(token, kBeforeLabels)) take_until(query, ")");
    // A function, or an aggregation with its labels first.
    if (next == "(" || is_among(next, kBeforeLabels) || is_among(token, kBeforeLabels) ||
        is_among(token, kOperators))
      continue;
    return std::string(token) + (next == "{" ? take_until(query, "}") : "");
  }
  return {};
}

PromServiceMetrics::PromServiceMetrics(const JsonValue& table, ConfigPlace place)
    : table_(checked_table(table)), place_(std::move(place)), client_(table_, place_) {}

std::optional<double> PromServiceMetrics::value_of(const std::string& query, Millis now) {
  try {
    return only_value(client_.instant(query, now));
  } catch (const RemoteError& refusal) {
    if (refusal.kind() != RemoteError::Kind::kDenied) throw;
    // A pod's token is replaced about every hour.
    try {
      client_ = PromClient(table_, place_);
    } catch (const InputError& error) {
      throw RemoteError(refusal.kind(), refusal.what(), error.what());
    }
  }
  return only_value(client_.instant(query, now));
}

MetricReading PromServiceMetrics::read(const MetricSource& source, Millis now) {
  const std::optional<double> value = value_of(source.query, now);
  if (!value || std::abs(*value) > limits::kSeriesValue) return {};
  // A result bears the time of the question, though Prometheus repeats a dead series for five minutes.
  const std::string selector = first_selector(source.query);
  const std::string time_query =
      source.time_query.value_or(selector.empty() ? "" : "max(timestamp(" + selector + "))");
  if (time_query.empty()) return {.value = value, .sampled = now};
  const std::optional<double> seconds = value_of(time_query, now);
  if (!seconds || std::abs(*seconds) > limits::kSeconds) return {.value = value};
  return {.value = value, .sampled = from_seconds(*seconds)};
}

Series PromServiceMetrics::history(const std::vector<MetricSource>& sources, Millis from, Millis to,
                                   Millis step_ms) {
  PromRange range{
      .from = (std::max<Millis>(from, 0) + step_ms - 1) / step_ms * step_ms, .to = to, .step_ms = step_ms};
  Series series{
      .begin = range.from, .step_ms = step_ms, .metrics = std::vector<std::vector<double>>(sources.size())};
  const PromResult load = client_.range(sources.front().query, range);
  if (load.series.empty()) return series;
  Millis first = to;
  for (const PromSeries& part : load.series) first = std::min(first, part.points.front().time);
  series.begin = range.from = first / step_ms * step_ms;
  series.metrics.front() = rows_of(load, range);
  for (std::size_t metric = 1; metric < sources.size(); ++metric)
    series.metrics[metric] = rows_of(client_.range(sources[metric].query, range), range);
  return series;
}

}  // namespace berth
