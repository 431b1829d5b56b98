#include "predict/load/quantiles.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <numeric>

#include "base/units.h"

namespace berth {

double sample_quantile(std::span<double> sample, double level) {
  const auto count = static_cast<double>(sample.size());
  // A further draw is equally likely to fall in each of the count + 1 spaces.
  const double rank = std::clamp(level * (count + 1) - 1, 0.0, count - 1);
  const auto below = sample.begin() + static_cast<std::ptrdiff_t>(rank);
  std::nth_element(sample.begin(), below, sample.end());
  if (below + 1 == sample.end()) return *below;
  return std::lerp(*below, *std::min_element(below + 1, sample.end()), rank - std::floor(rank));
}

double sample_mean(std::span<const double> sample) {
  return share_of(std::accumulate(sample.begin(), sample.end(), 0.0), sample.size()).value_or(0);
}

double normal_share_below(double deviations) { return std::erfc(-deviations / std::numbers::sqrt2) / 2; }

double normal_quantile(double level) {
  constexpr double kRarest = 1e-12;
  constexpr double kTolerance = 1e-12;
  constexpr int kMostSteps = 64;
  const double tail = std::max(std::min(level, 1 - level), kRarest);
  // The lower half is convex, so Newton's steps from the middle never overshoot.
  double point = 0;
  for (int step = 0; step < kMostSteps; ++step) {
    const double density = std::exp(-point * point / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
    const double move = (normal_share_below(point) - tail) / density;
    point -= move;
    if (move < kTolerance) break;
  }
  return level > 0.5 ? -point : point;
}

}  // namespace berth
