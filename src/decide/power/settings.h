#pragma once

#include <cstddef>

#include "base/units.h"

namespace berth {

// Shares of a host's cpus. Alerts are counted by them, and `gp-threshold` acts on them.
struct LoadThresholds {
  double upper = 0.85;
  double lower = 0.3;
};

struct PowerSettings {
  LoadThresholds thresholds;
  std::size_t spare_hosts = 1;  // How many failures `berth` keeps room for.
  double overload_risk = 1;     // Scales the chance of overload that `berth` accepts.
  double lr_safety = 1.2;       // What `lr-mmt` multiplies its forecast by.
};

}  // namespace berth
