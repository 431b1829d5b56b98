// The `berth` policy where there is no history, only a snapshot: shapes come from its VMs, and lifetimes
// from their ages.
#pragma once

#include <memory>

#include "decide/pack/lasting.h"
#include "decide/pack/settings.h"
#include "decide/pack/shapes.h"
#include "decide/place/score_table.h"
#include "fleet/snapshot.h"

namespace berth {

class PackScorer;

struct PackOutlook {
  PackOutlook(const Snapshot& snapshot, const Fleet& fleet, Millis now);

  void inform(PackScorer& scorer) const;

  std::shared_ptr<const UsableRoom> room;
  IdVector<VmId, Lasting> lasting;  // For each of the fleet's VMs.
  IdVector<HostId, bool> degraded;
  double slack = 0;
};

// The terms that have a weight, scaled so that their weights add up to `total_weight`.
ScoreTable pack_terms(const Fleet& fleet, const PackOutlook& outlook, const PackWeights& weights,
                      Score total_weight);

}  // namespace berth
