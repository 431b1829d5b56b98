#include "app/serve/learning/forecast_review.h"

#include <algorithm>
#include <cmath>

#include "app/serve/learning/duties.h"

namespace berth::serve {
namespace {

constexpr SeriesTier kTier = IssuedForecast::kTier;

void add_outcome(ForecastAccuracy& means, double actual, const ForecastBand& band, double last_load) {
  const double weight = ratio(1, ++means.outcomes);
  const auto add = [weight](double& mean, double value) { mean = std::lerp(mean, value, weight); };
  add(means.load, actual);
  add(means.error, std::abs(actual - band.median));
  add(means.no_change_error, std::abs(actual - last_load));
  add(means.band_held, actual >= band.lower && actual <= band.upper ? 1 : 0);
  add(means.top_held, actual <= band.upper ? 1 : 0);
}

}  // namespace

std::optional<IssuedForecast> current_forecast(Database& records, const std::string& cluster, Millis now) {
  std::vector<IssuedForecast> recent = issued_forecasts(records, cluster, now - 2 * kForecastEvery, now);
  return recent.empty() ? std::nullopt : std::optional(std::move(recent.back()));
}

ForecastReview review_forecasts(Database& records, const std::string& cluster, Millis from, Millis now,
                                Millis lead) {
  const Millis end = kTier.start_of(now);
  std::map<Millis, Gauges> outcomes = ClusterSeries(records, cluster).steps(kTier, from, end);
  if (outcomes.empty()) return {};
  const Millis begin = outcomes.begin()->first;
  const std::vector<IssuedForecast> forecasts =
      issued_forecasts(records, cluster, begin - kForecastReach, end);

  ForecastReview review;
  ForecastAccuracy accuracy;
  for (Millis time = begin; time < end; time += kTier.step_ms) {
    const std::optional<double> actual = outcomes[time][Measure::kCpusUsed].peak();
    PastStep& step = review.steps.emplace_back(PastStep{.time = time, .actual = actual});
    const Millis deadline = std::min(time, time + kTier.step_ms - lead);
    const auto later = std::ranges::upper_bound(forecasts, deadline, {}, &IssuedForecast::begin);
    if (later == forecasts.begin()) continue;
    const IssuedForecast& forecast = *std::prev(later);
    // An older one would be scored at a longer lead than was asked for.
    if (deadline - forecast.begin >= kForecastEvery || time >= forecast.end()) continue;
    const ForecastBand& band = forecast.steps[(time - forecast.begin) / kTier.step_ms];
    step.forecast = band;
    if (actual) add_outcome(accuracy, *actual, band, forecast.last_load);
  }
  if (accuracy.outcomes > 0) review.accuracy = accuracy;
  return review;
}

std::optional<double> expected_peak_growth(Database& records, const std::string& cluster, Millis now,
                                           Millis horizon) {
  const std::optional<IssuedForecast> forecast = current_forecast(records, cluster, now);
  if (!forecast || !forecast->reliable || now + horizon >= forecast->end()) return std::nullopt;
  const std::map<Millis, Gauges> recent =
      ClusterSeries(records, cluster).steps(kFineTier, now - kTier.step_ms, now + 1);
  const std::optional<double> load =
      recent.empty() ? std::nullopt : recent.rbegin()->second[Measure::kCpusUsed].mean();
  double top = 0;
  for (std::size_t step = 0; forecast->time_of(step) <= now + horizon; ++step) {
    if (forecast->time_of(step + 1) > now) top = std::max(top, forecast->steps[step].upper);
  }
  return share_of(top, load.value_or(0));
}

}  // namespace berth::serve
