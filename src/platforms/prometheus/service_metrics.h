// Prometheus as the source of services' load.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "control/services.h"
#include "platforms/prometheus/client.h"

namespace berth {

// A query must give one series. The table's document must outlive this.
class PromServiceMetrics : public ServiceMetrics {
 public:
  // Reads [prometheus], and throws an InputError for a bad one. Nothing is contacted until first use.
  PromServiceMetrics(const JsonValue& table, ConfigPlace place);

  MetricReading read(const MetricSource& source, Millis now) override;
  Series history(const std::vector<MetricSource>& sources, Millis from, Millis to, Millis step_ms) override;

 private:
  // Asks once more, with the credential read again, if it is refused.
  PromResult ask(const std::function<PromResult()>& question);
  PromResult instant(const std::string& query, Millis now);
  std::optional<std::string> unscraped_target(const std::string& selector, Millis now);

  JsonObject table_;
  ConfigPlace place_;
  PromClient client_;
  std::vector<PromSeries> failing_;  // The targets whose last scrape failed.
  std::optional<Millis> failing_at_;
};

}  // namespace berth
