#include "decide/scale/settings.h"

#include <fmt/core.h>

#include "base/error.h"

namespace berth {
namespace {

constexpr std::size_t kMostMetrics = 256;
constexpr Millis kMostStartupSteps = 360;
constexpr Millis kMostHistorySamples = 50'000'000;
constexpr Millis kLongest = 3650 * kDay;

void require(bool holds, const std::string& setting, const std::string& cause) {
  if (!holds) throw InputError(setting, cause);
}

void check_metrics(const std::vector<ScaleMetric>& metrics) {
  require(!metrics.empty() && metrics.front().capacity, "capacity", "the first metric, the load, needs one");
  require(metrics.size() <= kMostMetrics, "metrics", fmt::format("the limit is {}", kMostMetrics));
  for (const ScaleMetric& metric : metrics) {
    if (!metric.capacity) continue;
    require(*metric.capacity >= 1e-100 && *metric.capacity <= 1e100, "capacity of " + metric.name,
            "must be above zero, from 1e-100 to 1e100");
    require(!metric.outside, "capacity of " + metric.name, "an outside series has none");
  }
}

void check_rate(const std::optional<RateLimit>& limit, const std::string& setting) {
  if (!limit) return;
  require(limit->replicas >= 0 && limit->share >= 0 && std::isfinite(limit->share), setting,
          "must not be negative");
  require(limit->replicas > 0 || limit->share > 0, setting, "would allow no change");
  require(limit->period_ms > 0 && limit->period_ms <= kDay, setting,
          "its period must be above zero, up to 1d");
}

void check_times(const ScaleSettings& settings) {
  require(settings.step_ms > 0 && settings.step_ms <= kLongest, "step", "must be above zero, up to 10y");
  require(settings.startup_ms >= 0, "startup", "must not be negative");
  require(settings.startup_ms <= kMostStartupSteps * settings.step_ms, "startup",
          fmt::format("is over {} steps of {}; use coarser rows", kMostStartupSteps,
                      duration_text(settings.step_ms)));
  require(settings.stabilization_ms >= 0 && settings.stabilization_ms <= kDay, "stabilization",
          "must be from 0 to 1d");
  require(settings.retrain_ms > 0 && settings.retrain_ms <= kLongest, "retrain",
          "must be above zero, up to 10y");
  require(settings.history_ms >= settings.step_ms && settings.history_ms <= kLongest, "history",
          "must be from one step to 10y");
  require(settings.history_ms / settings.step_ms * std::ssize(settings.metrics) <= kMostHistorySamples,
          "history",
          fmt::format("would hold over {} samples; shorten it, or use coarser rows", kMostHistorySamples));
}

}  // namespace

void check_scale_settings(const ScaleSettings& settings) {
  check_metrics(settings.metrics);
  check_times(settings);
  require(settings.shortfall >= 1e-6 && settings.shortfall <= 0.5, "shortfall",
          "must be from 0.0001% to 50%");
  require(settings.min_replicas >= 1, "min replicas", "must be at least 1");
  require(settings.max_replicas <= kMostReplicas, "max replicas",
          fmt::format("the limit is {}", kMostReplicas));
  require(settings.min_replicas <= settings.max_replicas, "min replicas",
          fmt::format("{} is above max replicas, {}", settings.min_replicas, settings.max_replicas));
  check_rate(settings.rise, "rise");
  check_rate(settings.fall, "fall");
  require(settings.aggregation >= 0 && settings.aggregation <= 1, "aggregation", "must be from 0% to 100%");
  require(settings.reactive_target >= 0.01 && settings.reactive_target <= 1, "target",
          "must be from 1% to 100%");
  require(settings.branches[kSeasonal] || settings.branches[kTemporal] || settings.branches[kAutoregressive],
          "branches", "one besides the exogenous must stay");
}

}  // namespace berth
