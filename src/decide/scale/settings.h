// How one service is scaled.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/units.h"
#include "predict/load/neural/branches.h"

namespace berth {

inline constexpr int kMostReplicas = 1'000'000;

struct ScaleMetric {
  std::string name;
  // How much of it one replica serves. The most demanding metric decides. Without a capacity, a metric
  // only informs the forecast of the others.
  std::optional<double> capacity;
  bool outside = false;  // It is not the service's own, as upstream traffic is not. It has no capacity.
};

// Within any period, the count changes by at most the larger of `replicas` and `share` of what it was.
struct RateLimit {
  int replicas = 0;
  double share = 0;
  Millis period_ms = kMinute;
};

struct ScaleSettings {
  std::vector<ScaleMetric> metrics;  // The first is the load, and has a capacity.
  Millis step_ms = kMinute;          // Between the rows of the history.
  Millis startup_ms = 180 * kSecond;
  double shortfall = 0.01;  // The share of rows in which demand may exceed ready capacity.
  int min_replicas = 1;
  int max_replicas = kMostReplicas;
  std::optional<RateLimit> rise;
  std::optional<RateLimit> fall;
  double aggregation = 0.5;  // The quantile across the network's branches that joins them.
  Branches branches = kAllBranches;
  // The share of capacity that `hpa` aims to use, as the others do while they have no forecast.
  double reactive_target = 0.7;
  Millis stabilization_ms = 5 * kMinute;  // No fall goes below a count that was needed this recently.
  Millis history_ms = 14 * kDay;          // Older rows are forgotten.
  Millis retrain_ms = kDay;               // While the history is shorter, training comes sooner.
};

// Throws an InputError that names the setting and the cause.
void check_scale_settings(const ScaleSettings& settings);

}  // namespace berth
