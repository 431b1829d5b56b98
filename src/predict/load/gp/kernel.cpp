#include "predict/load/gp/kernel.h"

#include <cmath>
#include <numbers>

namespace berth {
namespace {

// Tinier covariances change nothing, and their products would be denormal numbers, which are slow.
double fading(double deviation, double exponent) {
  constexpr double kNegligible = 60;
  return exponent > kNegligible ? 0 : deviation * deviation * std::exp(-exponent);
}

double recurring(double deviation, double length, double turns) {
  const double distance = std::sin(std::numbers::pi * turns) / length;
  return fading(deviation, 2 * distance * distance);
}

}  // namespace

double Kernel::rbf(double hours) const {
  const double distance = hours / rbf_hours;
  return fading(rbf_deviation, distance * distance / 2);
}

double Kernel::periodic(double hours) const {
  return recurring(daily_deviation, daily_length, hours / to_hours(kDay)) +
         recurring(weekly_deviation, weekly_length, hours / to_hours(7 * kDay));
}

LagTable::LagTable(const Kernel& kernel, Millis step_ms, std::size_t longest_lag)
    : periodic(longest_lag + 1), whole(longest_lag + 1) {
  for (std::size_t lag = 0; lag <= longest_lag; ++lag) {
    const double hours = static_cast<double>(lag) * to_hours(step_ms);
    periodic[lag] = kernel.periodic(hours);
    whole[lag] = periodic[lag] + kernel.rbf(hours);
  }
}

}  // namespace berth
