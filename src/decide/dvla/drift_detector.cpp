#include "decide/dvla/drift_detector.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

namespace berth {
namespace {

constexpr int kObservationDays = 20;
constexpr int kCooldownDays = 7;
constexpr double kSmoothing = 0.25;  // The weight of the newest day in each moving average.
constexpr double kTriggerScore = 2;
constexpr double kConfirmScore = 3;
constexpr double kMinDeviation = 1e-4;  // In a steady fleet, any ripple would otherwise score as drift.
constexpr double kCoverage = 0.95;      // The share of the cores that a group's classes hold.

double dot(std::span<const double> left, std::span<const double> right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

std::vector<int> largest_classes(const std::vector<double>& cores) {
  std::vector<int> classes(cores.size());
  std::iota(classes.begin(), classes.end(), 1);
  std::ranges::stable_sort(classes, std::greater(),
                           [&](int lifetime_class) { return cores[lifetime_class - 1]; });
  double uncovered = kCoverage * std::accumulate(cores.begin(), cores.end(), 0.0);
  std::size_t kept = 0;
  while (uncovered > 0 && kept < classes.size()) uncovered -= cores[classes[kept++] - 1];
  classes.resize(kept);
  std::ranges::sort(classes);
  return classes;
}

}  // namespace

std::optional<std::vector<int>> DriftDetector::add_day(std::span<const double> cores) {
  if (dot(cores, cores) == 0) return std::nullopt;
  if (baseline_.empty()) baseline_.assign(cores.begin(), cores.end());

  const bool observing = !observed_.empty() || (quiet_days_ == 0 && score_of(cores) > kTriggerScore);
  if (!observing) {
    quiet_days_ = std::max(quiet_days_ - 1, 0);
    learn(cores);
    return std::nullopt;
  }
  observed_.insert(observed_.end(), cores.begin(), cores.end());
  if (observed_.size() < kObservationDays * cores.size()) return std::nullopt;
  return end_observation();
}

double DriftDetector::error_of(std::span<const double> cores) const {
  return 1 - dot(cores, baseline_) / std::sqrt(dot(cores, cores) * dot(baseline_, baseline_));
}

double DriftDetector::score_of(std::span<const double> cores) const {
  return (error_of(cores) - mean_error_) / std::max(mean_deviation_, kMinDeviation);
}

void DriftDetector::learn(std::span<const double> cores) {
  const double error = error_of(cores);
  mean_deviation_ = std::lerp(mean_deviation_, std::abs(error - mean_error_), kSmoothing);
  mean_error_ = std::lerp(mean_error_, error, kSmoothing);
  for (std::size_t index = 0; index < cores.size(); ++index) {
    baseline_[index] = std::lerp(baseline_[index], cores[index], kSmoothing);
  }
}

std::optional<std::vector<int>> DriftDetector::end_observation() {
  const std::vector<double> observed = std::exchange(observed_, {});
  const auto day = [&](int index) {
    return std::span(observed).subspan(index * baseline_.size(), baseline_.size());
  };
  double total_score = 0;
  for (int index = 0; index < kObservationDays; ++index) total_score += score_of(day(index));
  for (int index = 0; index < kObservationDays; ++index) learn(day(index));

  if (total_score / kObservationDays < kConfirmScore) return std::nullopt;
  quiet_days_ = kCooldownDays;
  return largest_classes(baseline_);
}

void DriftDetector::exchange_state(StateArchive& archive) {
  archive.list("drift_baseline", baseline_);
  archive.field("drift_mean_error", mean_error_);
  archive.field("drift_mean_deviation", mean_deviation_);
  archive.field("drift_quiet_days", quiet_days_);
  archive.list("drift_observed", observed_);
}

}  // namespace berth
