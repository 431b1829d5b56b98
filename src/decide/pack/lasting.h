// A survival curve in four bytes, which is all that packing needs of it.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "base/units.h"
#include "predict/lifetime/survival_curve.h"

namespace berth {

inline constexpr std::array<Millis, 4> kHorizons{kHour, 8 * kHour, 2 * kDay, 16 * kDay};

struct Lasting {
  static constexpr int kSure = 255;

  // Of outlasting each horizon. A VM of which nothing is known runs for ever.
  std::array<std::uint8_t, kHorizons.size()> chances{kSure, kSure, kSure, kSure};

  bool operator==(const Lasting&) const = default;
  double chance(std::size_t horizon) const { return chances.at(horizon) * (1.0 / kSure); }

  template <typename ChanceOfOutlasting>
  static Lasting by(const ChanceOfOutlasting& chance_of) {
    Lasting lasting;
    for (std::size_t horizon = 0; horizon < kHorizons.size(); ++horizon)
      lasting.chances.at(horizon) =
          static_cast<std::uint8_t>(std::lrint(chance_of(kHorizons.at(horizon)) * kSure));
    return lasting;
  }

  static Lasting of(const SurvivalCurve& curve) {
    return by([&curve](Millis time) { return curve.chance_of_outlasting(time); });
  }

  // With no history to learn from, a VM is as likely as not to last as long again.
  static Lasting at_age(Millis age) {
    return by([age](Millis time) { return ratio(age, age + time); });
  }
};

}  // namespace berth
