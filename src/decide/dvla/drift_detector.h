// Watches the daily mix of running cores per lifetime class, and names a new affinity group
// when the mix has changed for good.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "decide/state_archive.h"

namespace berth {

class DriftDetector {
 public:
  // `cores` starts with class 1. Returns the new group's classes, rising, on the day drift is confirmed.
  std::optional<std::vector<int>> add_day(std::span<const double> cores);

  void exchange_state(StateArchive& archive);

 private:
  double error_of(std::span<const double> cores) const;
  double score_of(std::span<const double> cores) const;
  void learn(std::span<const double> cores);
  std::optional<std::vector<int>> end_observation();

  static constexpr int kWarmUpDays = 7;

  std::vector<double> baseline_;
  double mean_error_ = 0;
  double mean_deviation_ = 0;
  int quiet_days_ = kWarmUpDays;  // Days left in which no observation may start.
  std::vector<double> observed_;  // The days of the observation under way, one after another.
};

}  // namespace berth
