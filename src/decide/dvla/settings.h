#pragma once

#include <cstdint>

namespace berth {

enum class HostClassRule : std::uint8_t {
  kAuto,  // The maximum in a cluster that starts empty, until the first group update; else the mean.
  kMean,
  kMax,
};

struct DvlaSettings {
  bool affinity = true;
  bool dynamic_groups = true;
  bool daily_tagging = true;
  bool event_tagging = true;
  bool rectification = true;
  HostClassRule host_class = HostClassRule::kAuto;
  std::int64_t affinity_weight = 5;  // Against 100 for fit.
};

}  // namespace berth
