// What is known of one host's power and hardware.
#pragma once

#include <optional>
#include <string>

#include "fleet/specs.h"
#include "predict/power_curve.h"

namespace berth {

struct HostPower {
  std::string host;
  HostState state = HostState::kOn;
  std::string method;  // How it is reached. Empty if not at all.
  bool managed = false;
  std::optional<bool> on;  // By its management controller.
  std::optional<double> watts;
  std::optional<std::string> faults;  // Empty when healthy, and absent when nothing could tell.
  PowerCurve curve;
};

}  // namespace berth
