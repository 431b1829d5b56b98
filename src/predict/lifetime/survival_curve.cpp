#include "predict/lifetime/survival_curve.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace berth {
namespace {

// The offset keeps the scale finite at zero.
constexpr double kLogOffsetMs = 5 * kMinute;

double log_time(Millis time) { return std::log(static_cast<double>(time) + kLogOffsetMs); }

}  // namespace

SurvivalCurve SurvivalCurve::ending_after(Millis time) {
  SurvivalCurve curve;
  if (time > 1) curve.add_knot(time - 1, 1);
  curve.add_knot(std::max<Millis>(time, 1), 0);
  return curve;
}

void SurvivalCurve::add_knot(Millis time, float chance) {
  ensure(last_ < kMaxKnots && time > times_[last_], "a survival curve's knots are few and rising");
  chances_[last_ + 1] = std::min(chance, chances_[last_]);
  times_[++last_] = time;
}

double SurvivalCurve::chance_of_outlasting(Millis time) const {
  for (std::size_t knot = 1; knot <= last_; ++knot) {
    if (time >= times_[knot]) continue;
    const double from = log_time(times_[knot - 1]);
    const double along = (log_time(time) - from) / (log_time(times_[knot]) - from);
    return std::lerp(chances_[knot - 1], chances_[knot], along);
  }
  return chances_[last_];
}

Millis SurvivalCurve::quantile(double share) const {
  const double level = 1 - share;
  for (std::size_t knot = 1; knot <= last_; ++knot) {
    if (chances_[knot] >= level) continue;
    const double along = (chances_[knot - 1] - level) / (chances_[knot - 1] - chances_[knot]);
    const double time = std::exp(std::lerp(log_time(times_[knot - 1]), log_time(times_[knot]), along));
    // Rounding must not carry the answer into another class.
    return std::clamp<Millis>(std::llround(time - kLogOffsetMs), times_[knot - 1] + 1, times_[knot]);
  }
  return kNever;
}

}  // namespace berth
