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
    const bool present = seen.samples[index].is_current();
    const double value = demand.samples.emplace_back(present ? usable_sample(given, metric) : kUnknown);
    if (!metric.capacity) continue;
    if (is_known(value)) {
      demand.saturated |= state == SampleState::kSaturated;
      demand.partial |= state == SampleState::kPartial;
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

Series without_glitches(Series history, const ScaleSettings& settings) {
  constexpr std::size_t kMostGlitches = 10;
  constexpr std::size_t kSamplesPerGlitch = 500;
  constexpr double kTimesTheRest = 20;
  for (std::size_t metric = 0; metric < history.metrics.size(); ++metric) {
    const std::optional<double>& capacity = settings.metrics[metric].capacity;
    std::vector<double> known = known_of(history.metrics[metric]);
    if (!capacity || known.empty()) continue;
    const auto rest = known.begin() +
                      static_cast<std::ptrdiff_t>(std::min(kMostGlitches, known.size() / kSamplesPerGlitch));
    std::ranges::nth_element(known, rest, std::greater());
    const double most = kTimesTheRest * std::max(*rest, *capacity);
    std::ranges::replace_if(history.metrics[metric], [most](double value) { return value > most; }, kUnknown);
  }
  return history;
}

}  // namespace berth
