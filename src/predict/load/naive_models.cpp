// Models that repeat an earlier value. Their bands are the errors that doing so has made.
#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "predict/load/each_model.h"
#include "predict/load/quantiles.h"

namespace berth {
namespace {

// Neighbouring errors say much the same, so the sample is spread over a week.
constexpr Millis kErrorSpan = 7 * kDay;
constexpr std::size_t kMostErrors = 256;
constexpr std::size_t kEnoughErrors = 8;
constexpr std::size_t kErrorsToShowDrift = 24;
constexpr std::size_t kLongestBridgedGap = 16;
constexpr std::size_t kMostSeasonsBack = 7;

// Halves of the changes over `lag` rows. A whole change could overflow.
std::vector<double> half_changes(const Samples& samples, std::size_t lag) {
  std::vector<double> halves;
  if (lag >= samples.size()) return halves;
  const std::size_t span =
      std::min(samples.size() - lag, std::max(kMostErrors, steps_in(kErrorSpan, samples.step_ms)));
  const std::size_t stride = (span + kMostErrors - 1) / kMostErrors;
  halves.reserve(kMostErrors);
  for (std::size_t age = 0; age < span; ++age) {
    if (!is_known(samples.aged(age))) continue;
    const std::size_t oldest = std::min(age + lag + kLongestBridgedGap, samples.size() - 1);
    std::size_t source = age + lag;
    while (source < oldest && !is_known(samples.aged(source))) ++source;
    if (!is_known(samples.aged(source))) continue;
    halves.push_back(samples.aged(age) / 2 - samples.aged(source) / 2);
    // Uneven strides cannot keep step with a cycle in the load.
    if (stride > 1) age += stride - 2 + mix(0, age) % 3;
  }
  return halves;
}

std::vector<double> change_quantiles(std::vector<double> halves, std::span<const double> levels,
                                     double growth) {
  std::vector<double> changes;
  for (const double level : levels) {
    changes.push_back(halves.empty() ? 0 : 2 * growth * sample_quantile(halves, level));
  }
  return changes;
}

// Beyond the lags that the history can show, errors grow as a random walk's do.
std::vector<double> persistence_errors(const Samples& samples, std::size_t lead,
                                       std::span<const double> levels) {
  std::size_t lag = std::clamp<std::size_t>(samples.size() / 2, 1, lead);
  std::vector<double> halves = half_changes(samples, lag);
  while (halves.size() < kEnoughErrors && lag > 1) {
    lag /= 2;
    halves = half_changes(samples, lag);
  }
  // So little history shows how far the load moves, but not which way it tends.
  if (lag < lead || halves.size() < kErrorsToShowDrift) {
    for (std::size_t left = halves.size(); left > 0; --left) halves.push_back(-halves[left - 1]);
  }
  return change_quantiles(std::move(halves), levels, std::sqrt(ratio(lead, lag)));
}

void append(QuantilePaths& paths, double repeated, std::span<const double> errors) {
  for (std::size_t level = 0; level < paths.size(); ++level) paths[level].push_back(repeated + errors[level]);
}

class Persistence : public MetricModel {
  QuantilePaths extend(const Samples& samples, Leads leads, std::span<const double> levels) override {
    QuantilePaths paths(levels.size());
    for (const std::size_t lead : leads) {
      append(paths, samples.aged(0), persistence_errors(samples, lead, levels));
    }
    return paths;
  }
};

// The fewest whole seasons, in rows, from a known sample to `lead`.
std::optional<std::size_t> seasonal_lag(const Samples& samples, std::size_t lead) {
  const Millis season = samples.step_ms < kDay ? kDay : 7 * kDay;
  const auto rows = static_cast<std::size_t>(std::max(1LL, std::llround(ratio(season, samples.step_ms))));
  std::size_t lag = (lead + rows - 1) / rows * rows;
  for (std::size_t tried = 0; tried < kMostSeasonsBack && lag - lead < samples.size(); ++tried, lag += rows) {
    if (is_known(samples.aged(lag - lead))) return lag;
  }
  return std::nullopt;
}

// Persists wherever no earlier season has both a value and a record.
class SeasonalNaive : public MetricModel {
  QuantilePaths extend(const Samples& samples, Leads leads, std::span<const double> levels) override {
    QuantilePaths paths(levels.size());
    std::size_t errors_lag = 0;
    std::vector<double> errors;
    for (const std::size_t lead : leads) {
      const std::optional<std::size_t> lag = seasonal_lag(samples, lead);
      if (lag && *lag != errors_lag) {
        errors_lag = *lag;
        std::vector<double> halves = half_changes(samples, *lag);
        errors.clear();
        if (halves.size() >= kEnoughErrors) errors = change_quantiles(std::move(halves), levels, 1);
      }
      if (lag && !errors.empty()) {
        append(paths, samples.aged(*lag - lead), errors);
      } else {
        append(paths, samples.aged(0), persistence_errors(samples, lead, levels));
      }
    }
    return paths;
  }
};

}  // namespace

std::unique_ptr<MetricModel> persistence_model(const ForecastSettings& /*settings*/) {
  return std::make_unique<Persistence>();
}

std::unique_ptr<MetricModel> seasonal_naive_model(const ForecastSettings& /*settings*/) {
  return std::make_unique<SeasonalNaive>();
}

}  // namespace berth
