// The chance that a VM is still running, as a function of time from now.
// It starts at 1, falls linearly in log time between knots, and stays level after the last.
#pragma once

#include <array>
#include <cstddef>

#include "base/units.h"

namespace berth {

class SurvivalCurve {
 public:
  static constexpr std::size_t kMaxKnots = 9;

  // Runs for ever: the safe guess when nothing is known.
  SurvivalCurve() = default;
  static SurvivalCurve ending_after(Millis time);

  // Times must rise. A chance above the previous knot's is lowered to it.
  void add_knot(Millis time, float chance);

  // The chance of running for longer than `time`.
  double chance_of_outlasting(Millis time) const;
  // The time by which it has ended with chance `share`, or kNever.
  Millis quantile(double share) const;
  Millis median() const { return quantile(0.5); }

 private:
  std::array<Millis, kMaxKnots + 1> times_{};
  std::array<float, kMaxKnots + 1> chances_{1};
  std::size_t last_ = 0;
};

}  // namespace berth
