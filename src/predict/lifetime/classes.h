// Lifetime classes, numbered from 1. Each ends at an edge, and the last never does.
#pragma once

#include <algorithm>
#include <vector>

#include "base/units.h"

namespace berth {

struct LifetimeClasses {
  std::vector<Millis> edges{kHour, kDay, 7 * kDay, 30 * kDay, 365 * kDay};

  bool operator==(const LifetimeClasses&) const = default;

  int count() const { return static_cast<int>(edges.size()) + 1; }
  int class_of(Millis lifetime) const {
    return static_cast<int>(std::ranges::lower_bound(edges, lifetime) - edges.begin()) + 1;
  }

  // The two longest classes are long-lived, or the longer one if there are only two.
  int first_long_lived() const { return std::max(count() - 1, 2); }
  bool is_long_lived(int lifetime_class) const { return lifetime_class >= first_long_lived(); }
  Millis long_lived_ms() const { return edges[first_long_lived() - 2]; }
};

}  // namespace berth
