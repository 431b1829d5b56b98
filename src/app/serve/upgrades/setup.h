// What the duty of upgrading works with, from berth.toml or made up.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "app/serve/duty.h"
#include "config/rollout_config.h"
#include "config/upgrade_config.h"

namespace berth::serve {

struct UpgradeSetup {
  UpgradeConfig upgrade;
  RolloutConfig rollout;
  std::shared_ptr<HostCommands> hosts;  // Null where there is only a calendar.
  // Changes when the list of pending upgrades does. It is asked often.
  std::function<std::string(Millis now)> edition;
  Millis least_wait_ms = 0;  // Between the rounds of a rollout.
};

std::unique_ptr<Duty> upgrade_duty(LiveCluster& live, UpgradeSetup setup);

}  // namespace berth::serve
