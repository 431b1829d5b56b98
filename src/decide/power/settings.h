#pragma once

#include <cstddef>
#include <string>

namespace berth {

// Shares of a host's cpus. Alerts are counted by them, and `gp-threshold` acts on them.
struct LoadThresholds {
  double upper = 0.85;
  double lower = 0.3;
};

struct PowerSettings {
  LoadThresholds thresholds;
  // `cost-matrix` keeps the share of powered hosts that are working between these.
  LoadThresholds working_shares{.upper = 0.9, .lower = 0.8};
  std::string forecaster = "auto";
  std::size_t spare_hosts = 1;  // How many failures `berth` keeps room for.
  // The power that `berth` would spend to keep one cpu of a host from being overloaded.
  double overload_watts_per_cpu = 60;
  double lr_safety = 1.2;  // What `lr-mmt` multiplies its forecast by.
};

}  // namespace berth
