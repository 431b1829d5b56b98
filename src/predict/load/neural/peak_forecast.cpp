#include "predict/load/neural/peak_forecast.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace berth {
namespace {

using Curve = PeakForecast::Curve;

constexpr double kLargestLog = 12;

double weighted_density(const Curve& curve, double value) {
  constexpr double kFurthest = 200;  // So that no density is zero.
  const double tail = std::exp(-std::min(std::abs(value - curve.centre) / curve.scale, kFurthest));
  return curve.weight * tail / ((1 + tail) * (1 + tail) * curve.scale);
}

}  // namespace

std::array<Curve, kMixtureCurves> curves_of(std::span<const double> output) {
  std::array<Curve, kMixtureCurves> curves;
  const double likeliest = std::ranges::max(output.first(kMixtureCurves));
  double total = 0;
  for (std::size_t index = 0; index < kMixtureCurves; ++index) {
    const auto rank = static_cast<double>(index);
    curves[index] = {
        .weight = std::exp(output[index] - likeliest - rank),
        .centre = output[kMixtureCurves + index],
        .scale = kNarrowestCurve +
                 std::exp(std::min(output[2 * kMixtureCurves + index] + 0.8 * rank - 1, kLargestLog))};
    total += curves[index].weight;
  }
  for (Curve& curve : curves) curve.weight /= total;
  return curves;
}

double mixture_loss(std::span<const double> output, double change, std::span<double> slope) {
  const std::array<Curve, kMixtureCurves> curves = curves_of(output);
  std::array<double, kMixtureCurves> densities{};
  std::ranges::transform(curves, densities.begin(),
                         [&](const Curve& curve) { return weighted_density(curve, change); });
  const double density = std::accumulate(densities.begin(), densities.end(), 0.0);
  for (std::size_t index = 0; index < kMixtureCurves; ++index) {
    const Curve& curve = curves[index];
    const double credit = densities[index] / density;
    const double distance = (change - curve.centre) / curve.scale;
    const double pull = 1 - 2 / (1 + std::exp(distance));
    slope[index] = curve.weight - credit;
    slope[kMixtureCurves + index] = -credit * pull / curve.scale;
    slope[2 * kMixtureCurves + index] = credit * (1 - distance * pull) * (1 - kNarrowestCurve / curve.scale);
  }
  return -std::log(density);
}

double PeakForecast::chance_above(double peak) const {
  const double root = std::sqrt(peak / typical);
  double chance = 0;
  for (const Curve& curve : curves)
    chance += curve.weight / (1 + std::exp((root - curve.centre) / curve.scale));
  return chance;
}

double PeakForecast::quantile(double level) const {
  constexpr int kHalvings = 20;
  double low = 0;
  double high = 0;
  for (const Curve& curve : curves)
    high = std::max(high, curve.centre + curve.scale * std::log(level / (1 - level)));
  for (int halving = 0; halving < kHalvings; ++halving) {
    const double middle = (low + high) / 2;
    (chance_above(typical * middle * middle) > 1 - level ? low : high) = middle;
  }
  return typical * high * high;
}

double PeakForecast::density_at_root(double root) const {
  double density = 0;
  for (const Curve& curve : curves) density += weighted_density(curve, root);
  return density;
}

}  // namespace berth
