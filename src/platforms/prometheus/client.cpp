#include "platforms/prometheus/client.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/numbers.h"
#include "formats/text.h"
#include "formats/values.h"
#include "io/basic_auth.h"
#include "platforms/reply_fields.h"
#include "platforms/words.h"

namespace berth {
namespace {

using Kind = RemoteError::Kind;

constexpr std::int64_t kStepsPerRequest = 11'000;  // The server's own limit.
constexpr std::size_t kPointsPerRequest = 1'000'000;
constexpr std::size_t kMostPoints = 100'000'000;
constexpr std::int64_t kMostRequests = 1000;

std::string read_authorization(const JsonObject& table, const ConfigPlace& place) {
  const std::optional<std::string> token = read_secret(table, "token", place);
  const std::optional<std::string> password = read_secret(table, "password", place);
  const std::optional<JsonValue> user = table.find("user");
  if (token && (user || password)) table.fail("has both a token and a user or password; keep one");
  if (token) return "Bearer " + *token;
  if (user && password) return basic_authorization(user->name(), *password);
  if (user || password) table.fail("needs user together with password_file or password_env");
  return "";
}

void add_point(const JsonValue& pair, PromSeries& series) {
  const std::vector<JsonValue> parts = pair.items();
  if (parts.size() != 2) pair.fail("is not a time and a value");
  const Millis time = from_seconds(parts[0].number(-limits::kSeconds, limits::kSeconds));
  if (!series.points.empty() && time <= series.points.back().time) pair.fail("is out of order");
  const std::string_view text = parts[1].text();
  if (const auto value = plain_number(text)) {
    series.points.push_back({time, *value});
  } else if (text != "NaN" && text != "+Inf" && text != "-Inf" && text != "Inf") {
    parts[1].fail(in_quotes(text) + " is not a number");
  }
}

std::vector<PromSeries> read_series(const JsonValue& data) {
  const JsonValue type = member(data, "resultType");
  const JsonValue result = member(data, "result");
  std::vector<PromSeries> all;
  if (type.text() == "scalar") {
    add_point(result, all.emplace_back());
  } else if (type.text() == "vector" || type.text() == "matrix") {
    for (const JsonValue& entry : result.items()) {
      PromSeries& series = all.emplace_back();
      for (const JsonValue& label : member(entry, "metric").members())
        series.labels.emplace(label.key(), label.text());
      if (type.text() == "vector") {
        add_point(member(entry, "value"), series);
      } else {
        for (const JsonValue& pair : member(entry, "values").items()) add_point(pair, series);
      }
    }
  } else {
    type.fail(in_quotes(type.text()) + " is not a result of numbers");
  }
  std::erase_if(all, [](const PromSeries& series) { return series.points.empty(); });
  return all;
}

PromResult read_result(const JsonValue& root, const std::string& url) {
  const JsonValue status = member(root, "status");
  if (status.text() != "success") status.fail("is " + in_quotes(status.text()));
  PromResult result;
  if (const auto warnings = root.find("warnings")) {
    for (const JsonValue& warning : warnings->items()) {
      // The engine marks its remarks on a query. Any other warning is of storage that did not answer.
      if (!warning.text().starts_with("PromQL "))
        throw RemoteError(Kind::kBroken, url, "its result may be partial: " + in_quotes(warning.text()));
      result.warnings.emplace_back(warning.text());
    }
  }
  if (const auto partial = root.find("isPartial"); partial && partial->boolean())
    throw RemoteError(Kind::kBroken, url, "its result is partial");
  result.series = read_series(member(root, "data"));
  return result;
}

std::string explanation(const JsonValue& root) { return text_at(root, "error"); }

// Joins the parts of a range, which must come in order.
class JoinedResult {
 public:
  // `first` and `last` are the times that were asked for. A caching proxy may answer with more.
  void add(PromResult part, Millis first, Millis last) {
    for (PromSeries& series : part.series) {
      std::erase_if(series.points,
                    [=](const PromPoint& point) { return point.time < first || point.time > last; });
      if (series.points.empty()) continue;
      std::vector<PromPoint>& points = series_[std::move(series.labels)];
      points.insert(points.end(), series.points.begin(), series.points.end());
      points_ += series.points.size();
    }
    for (std::string& warning : part.warnings) {
      if (std::ranges::find(warnings_, warning) == warnings_.end()) warnings_.push_back(std::move(warning));
    }
  }
  std::size_t points() const { return points_; }
  PromResult take() {
    PromResult result{.warnings = std::move(warnings_)};
    for (auto& [labels, points] : series_) result.series.push_back({labels, std::move(points)});
    return result;
  }

 private:
  std::map<PromLabels, std::vector<PromPoint>> series_;
  std::vector<std::string> warnings_;
  std::size_t points_ = 0;
};

}  // namespace

std::vector<std::string_view> PromClient::keys() {
  return {"url",          "token_file", "token_env",   "user",   "password_file",
          "password_env", "ca_file",    "fingerprint", "timeout"};
}

PromClient::PromClient(const JsonObject& table, const ConfigPlace& place)
    : url_(read_url(table.at("url"))),
      authorization_(read_authorization(table, place)),
      timeout_ms_(read_http_settings(table, place).timeout_ms),
      http_(read_http_settings(table, place)) {}

PromResult PromClient::instant(const std::string& query, Millis time) {
  return ask("query", {{"query", query}, {"time", seconds_text(time)}});
}

PromResult PromClient::range(const std::string& query, const PromRange& range) {
  ensure(range.step_ms > 0, "a range query has a step");
  const auto affordable =
      static_cast<std::int64_t>(kPointsPerRequest / std::max<std::size_t>(range.expected_series, 1));
  std::int64_t steps = std::clamp<std::int64_t>(affordable, 1, kStepsPerRequest);
  JoinedResult joined;
  for (Millis first = range.from; first <= range.to;) {
    const std::int64_t steps_left = (range.to - first) / range.step_ms + 1;
    steps = std::min(steps, steps_left);
    if (steps_left > steps * kMostRequests || joined.points() > kMostPoints) {
      throw RemoteError(
          Kind::kRefused, url_,
          fmt::format("the range needs over {} requests or {} points; take a shorter one, or a longer step",
                      kMostRequests, kMostPoints));
    }
    const Millis last = first + (steps - 1) * range.step_ms;
    try {
      joined.add(ask("query_range", {{"query", query},
                                     {"start", seconds_text(first)},
                                     {"end", seconds_text(last)},
                                     {"step", fmt::format("{}ms", range.step_ms)}}),
                 first, last + range.step_ms - 1);
      first = last + range.step_ms;
    } catch (const RemoteError& error) {
      // The server's limit on the samples of one query is a setting that it does not publish here.
      if (steps == 1 || !mentions(error.what(), "too many samples")) throw;
      steps /= 2;
    }
  }
  return joined.take();
}

PromResult PromClient::ask(std::string_view endpoint, HttpFields fields) {
  // The server then gives up when Berth does.
  fields.emplace_back("timeout", seconds_text(timeout_ms_));
  HttpRequest request{.method = "POST",
                      .url = fmt::format("{}/api/v1/{}", url_, endpoint),
                      .headers = {{"Content-Type", "application/x-www-form-urlencoded"}},
                      .body = form_encoded(fields)};
  if (!authorization_.empty()) request.headers.emplace_back("Authorization", authorization_);
  const HttpReply reply = http_.send(request);
  if (!reply.ok()) throw explained_error(request, reply, explanation);
  return read_reply(reply.body, request.url,
                    [&](const JsonValue& root) { return read_result(root, request.url); });
}

}  // namespace berth
