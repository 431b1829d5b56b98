// Upgrade policies side by side, on one generated fleet.
#pragma once

#include <string>
#include <vector>

#include "simulate/upgrade/replay.h"

namespace berth {

struct UpgradeComparison {
  struct Run {
    UpgradePolicy policy;
    UpgradeReplay replay;
  };

  std::vector<std::string> without;  // The parts that `berth` had to do without.
  std::vector<Run> runs;             // At least one. All have the same target, and replan or not alike.
};

std::string upgrade_comparison_text(const UpgradeWorld& world, const UpgradeComparison& comparison);
std::string upgrade_comparison_json(const UpgradeWorld& world, const UpgradeComparison& comparison);

}  // namespace berth
