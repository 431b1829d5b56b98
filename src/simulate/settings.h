#pragma once

#include <cstdint>
#include <optional>

#include "control/controller.h"
#include "decide/policy.h"
#include "predict/duration/model.h"
#include "predict/lifetime/settings.h"

namespace berth {

struct MetricSettings {
  double debt_target = 0.9;        // The long-lived density at which there is no debt.
  std::size_t risk_threshold = 2;  // How many of a tenant's VMs may share a host without counting.
  std::size_t intervals = 360;     // The timeline's length.
};

struct ReplaySettings {
  std::uint64_t seed = 1;
  std::optional<double> move_budget;  // Absent for each policy's default.
  bool queue = false;                 // Requests wait for room under every policy.
  bool oracle = false;                // Tell policies the true lifetimes.
  double oracle_recall = 1;           // The share of long-lived VMs that the oracle owns up to.
  Millis restart_delay_ms = ControlSettings().restart_delay_ms;
  std::optional<DurationMethod> upgrades;  // How a campaign is scheduled. Absent for each policy's own way.
  LifetimeSettings lifetimes;
  PolicySettings policy;
  ExecutorSettings executor;
  MetricSettings metrics;
};

}  // namespace berth
