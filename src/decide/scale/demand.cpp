#include "decide/scale/demand.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"

namespace berth {
namespace {

constexpr double kLargestSample = 1e100;
constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

}  // namespace

double usable_sample(double value, const ScaleMetric& metric) {
  return std::abs(value) <= kLargestSample && (value >= 0 || !metric.capacity) ? value : kUnknown;
}

ServiceDemand demand_of(const ServiceObservation& seen, const ScaleSettings& settings) {
  ensure(seen.samples.size() == settings.metrics.size(), "an observation has a sample per metric");
  ServiceDemand demand;
  for (std::size_t index = 0; index < seen.samples.size(); ++index) {
    const ScaleMetric& metric = settings.metrics[index];
    const auto [given, state] = seen.samples[index];
    const bool present = state == SampleState::kFresh || state == SampleState::kSaturated;
    const double value = demand.samples.emplace_back(present ? usable_sample(given, metric) : kUnknown);
    if (!metric.capacity) continue;
    if (is_known(value)) {
      demand.saturated |= state == SampleState::kSaturated;
      if (value / *metric.capacity > demand.need) demand.deciding = index;
      demand.need = std::max(demand.need, value / *metric.capacity);
    } else if (demand.fault.empty()) {
      const char* absence = state == SampleState::kStale ? "stale" : "missing";
      demand.fault = fmt::format("{} is {}", metric.name, present ? "not a usable number" : absence);
    }
  }
  // Metrics that are summed over ready replicas read as zero without any.
  if (seen.ready <= 0 && demand.fault.empty()) {
    demand.fault = "no replica is ready";
    std::ranges::fill(demand.samples, kUnknown);
  }
  return demand;
}

}  // namespace berth
