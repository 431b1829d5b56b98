// The distribution of a peak, and how a network's outputs state one.
#pragma once

#include <array>
#include <span>
#include <vector>

namespace berth {

// A mixture of logistic curves over the square root of the peak, on which noise varies less with load.
struct PeakForecast {
  struct Curve {
    double weight = 0;
    double centre = 0;
    double scale = 1;
  };

  double typical = 1;  // The peak whose root is 1.
  std::vector<Curve> curves;

  double chance_above(double peak) const;
  double quantile(double level) const;
  double density_at_root(double root) const;
};

inline constexpr std::size_t kMixtureCurves = 3;
inline constexpr std::size_t kMixtureOutputs = 3 * kMixtureCurves;
// In strides. Repeated values would otherwise shrink a curve to nothing.
inline constexpr double kNarrowestCurve = 0.05;

// Untrained, the curves are ever wider and rarer.
std::array<PeakForecast::Curve, kMixtureCurves> curves_of(std::span<const double> output);

// The network's loss: minus the log of the density that `output` gives to `change`. Sets its slopes.
double mixture_loss(std::span<const double> output, double change, std::span<double> slope);

}  // namespace berth
