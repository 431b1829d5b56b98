#pragma once

#include <set>
#include <string>
#include <tuple>

#include "decide/upgrade/stretch.h"

namespace berth {

// The upgrades that may be begun, and when.
struct UpgradePermit {
  Stretch window;
  std::set<std::tuple<std::string, std::string, std::string>> upgrades;  // Host, type and version.
  std::set<std::string> vms;  // Those that its drains were shown to move.

  bool covers(Millis time) const { return window.begin <= time && time < window.end; }
};

}  // namespace berth
