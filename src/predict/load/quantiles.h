// Quantiles of samples and of the normal distribution, and the loss that judges a forecast of one.
#pragma once

#include <array>
#include <span>

namespace berth {

// A model's record averages its loss at these.
inline constexpr std::array kScoredLevels{0.05, 0.25, 0.5, 0.75, 0.95};

// The value that a further draw stays under with chance `level`, as far as the sample reaches.
// Reorders `sample`, which is not empty.
double sample_quantile(std::span<double> sample, double level);

// Zero for an empty sample.
double sample_mean(std::span<const double> sample);

double normal_share_below(double deviations);
double normal_quantile(double level);

// Least, on average, for the true quantile.
constexpr double pinball_loss(double level, double forecast, double actual) {
  return actual > forecast ? level * (actual - forecast) : (1 - level) * (forecast - actual);
}

}  // namespace berth
