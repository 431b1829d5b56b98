// Prometheus as the source of services' load.
#pragma once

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
  std::optional<double> value_of(const std::string& query, Millis now);

  JsonObject table_;
  ConfigPlace place_;
  PromClient client_;
};

// The first series that a query selects, as in `requests{job="web"}`. Empty if it selects none.
std::string first_selector(std::string_view query);

}  // namespace berth
