// Time for upgrades that run one after another. Not all of them will be slow at once, so the sum needs
// less than their bounds added up; but those of one rack tend to be slow together.
#pragma once

#include <array>
#include <cstddef>

#include "decide/upgrade/campaign.h"

namespace berth {

// The sum's outcome in each of a fixed set of equally likely futures.
class TimeBudget {
 public:
  static constexpr std::size_t kFutures = 800;

  explicit TimeBudget(const UpgradeSettings& settings) : settings_(&settings) {}

  void add(Millis certain) { certain_ms_ += certain; }
  // Estimates with the same `rack` share a part of their error.
  void add(const DurationEstimate& estimate, std::size_t rack = 0);

  Millis expected() const;
  // What the sum stays within, with the target's chance.
  Millis bound() const;

 private:
  const UpgradeSettings* settings_;
  Millis certain_ms_ = 0;
  Millis largest_bound_ms_ = 0;  // Of one uncertain part, which the sum cannot be under.
  std::size_t uncertain_parts_ = 0;
  std::array<float, kFutures> futures_s_{};
};

}  // namespace berth
