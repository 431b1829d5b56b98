// Instant and range queries to Prometheus, or a server with the same API. For one thread at a time.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "platforms/connection.h"

namespace berth {

struct PromPoint {
  Millis time = 0;
  double value = 0;
};

using PromLabels = std::map<std::string, std::string>;

struct PromSeries {
  PromLabels labels;
  std::vector<PromPoint> points;  // Oldest first, and at least one. NaN and infinities are left out.
};

struct PromResult {
  std::vector<PromSeries> series;
  std::vector<std::string> warnings;  // About the query itself. Those about missing data are errors.
};

struct PromRange {
  Millis from = 0;
  Millis to = 0;
  Millis step_ms = 0;
  std::size_t expected_series = 1;  // It sizes the requests, so that no reply is huge.
};

// Every failure is a RemoteError, and so is a result that the server says may be partial.
class PromClient {
 public:
  // The keys of a table that the constructor reads.
  static std::vector<std::string_view> keys();
  PromClient(const JsonObject& table, const ConfigPlace& place);

  const std::string& url() const { return url_; }

  PromResult instant(const std::string& query, Millis time);
  // At `from` and every step after it, up to `to`, in as many requests as it takes.
  PromResult range(const std::string& query, const PromRange& range);

 private:
  PromResult ask(std::string_view endpoint, HttpFields fields);

  std::string url_;
  std::string authorization_;
  Millis timeout_ms_;
  HttpClient http_;
};

}  // namespace berth
