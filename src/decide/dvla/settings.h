#pragma once

#include <cstdint>

namespace berth {

enum class HostClassRule : std::uint8_t {
  kAuto,  // The maximum in a cluster that starts empty, until the first group update; else the mean.
  kMean,
  kMax,
};

struct DriftSettings {
  int warm_up_days = 7;
  int observation_days = 20;
  int cooldown_days = 7;
  double smoothing = 0.25;  // The weight of the newest day in each moving average.
  double trigger_score = 2;
  double confirm_score = 3;
  double min_deviation = 1e-4;  // In a steady fleet, any ripple would otherwise score as drift.
  double coverage = 0.95;
};

struct DvlaSettings {
  bool affinity = true;
  bool dynamic_groups = true;
  bool daily_tagging = true;
  bool event_tagging = true;
  bool rectification = true;
  HostClassRule host_class = HostClassRule::kAuto;
  std::int64_t affinity_weight = 5;  // Against 100 for fit.
  DriftSettings drift;
};

}  // namespace berth
