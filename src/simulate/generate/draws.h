// The distributions that scenarios draw from.
#pragma once

#include <cmath>
#include <numbers>

#include "base/random.h"

namespace berth {

inline double between(Random& random, double least, double most) {
  return std::lerp(least, most, random.uniform());
}

// Even in the logarithm, so that each doubling is as likely as the next.
inline double log_between(Random& random, double least, double most) {
  return least * std::pow(most / least, random.uniform());
}

inline double exponential(Random& random, double mean) { return -mean * std::log1p(-random.uniform()); }

// With mean 0 and deviation 1, by the Box-Muller transform.
inline double normal(Random& random) {
  const double radius = std::sqrt(exponential(random, 2));
  return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

// Normal noise of deviation 1 that drifts, as real load does, rather than jumping at every step.
class DriftingNoise {
 public:
  explicit DriftingNoise(Random random) : random_(random), value_(normal(random_)) {}

  double next() {
    constexpr double kKept = 0.8;
    value_ = kKept * value_ + std::sqrt(1 - kKept * kKept) * normal(random_);
    return value_;
  }

 private:
  Random random_;
  double value_;
};

}  // namespace berth
