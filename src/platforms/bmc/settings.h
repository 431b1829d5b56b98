// The [power] table of berth.toml.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "platforms/bmc/bmc.h"
#include "platforms/bmc/wake_on_lan.h"
#include "platforms/connection.h"

namespace berth {

// It has a controller, a wake target or both.
struct HostSwitch {
  std::unique_ptr<Bmc> bmc;
  std::optional<WakeTarget> wake_target;      // It is used in place of the controller's switch.
  std::vector<std::string> shutdown_command;  // So is this.
  std::string method;                         // "ipmi", "redfish" or "wake-on-lan".
  bool enabled = false;
  Millis timeout_ms = 0;
};

struct SwitchSettings {
  std::map<std::string, HostSwitch> hosts;
  Millis survey_ms = 20 * kSecond;  // After this long, a survey asks no further controller.
};

SwitchSettings read_switch_settings(const JsonValue& table, const ConfigPlace& place);

}  // namespace berth
