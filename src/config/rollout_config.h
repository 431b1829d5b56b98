// The running side of the [upgrade] table. docs/upgrade-run.md lists its keys.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "control/upgrade/parts.h"
#include "platforms/shell/host_shell.h"

namespace berth {

struct Config;

struct RolloutConfig {
  RolloutSettings settings;  // Without what the scheduling side sets.
  ShellSettings shell;
  std::shared_ptr<HostShell> hosts;
  std::vector<std::shared_ptr<Gate>> gates;
  std::string hand_over;  // A command for this machine. Empty for none.
  std::string own_vm;
};

// Reads [upgrade.run], [upgrade.commands] and [[upgrade.gates]]. Nothing is contacted.
RolloutConfig read_rollout_config(const Config& config);

}  // namespace berth
