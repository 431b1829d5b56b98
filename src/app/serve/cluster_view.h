#pragma once

#include <memory>
#include <string>
#include <vector>

#include "decide/explain/findings.h"
#include "decide/plan/settings.h"
#include "fleet/snapshot.h"

namespace berth::serve {

struct ExpectedLives;

// One look at a cluster. It never changes, so threads may share it.
struct ClusterView {
  Snapshot snapshot;
  PlanSettings settings;  // With the time of the look, the tuned weights and the refused moves.
  std::vector<std::string> warnings;
  IdVector<HostId, HostFigures> figures;
  bool can_switch_power = false;
  std::shared_ptr<const ExpectedLives> lives;  // Null until a lifetime model is adopted.

  Millis time() const { return settings.now; }
};

}  // namespace berth::serve
