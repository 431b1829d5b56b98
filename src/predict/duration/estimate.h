// How long one upgrade may take.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/units.h"

namespace berth {

// How far a type's upgrades stray from their predictions.
struct DurationSpread {
  // Equally likely ratios of the true duration to `typical_ms`, rising. Never empty.
  std::vector<float> ratios;
  // The share of the variance of their logarithms that the hosts of one rack have in common.
  double rack_share = 0;
};

struct DurationEstimate {
  Millis bound_ms = 0;  // It ends within this as often as the target asks.
  Millis typical_ms = 0;
  std::shared_ptr<const DurationSpread> spread;  // Null where only the bound can be relied on.
  std::string caveat;  // Why the estimate is a cautious one: "version 2.1 has no history".
};

}  // namespace berth
