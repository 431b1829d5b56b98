#pragma once

#include "control/cluster.h"
#include "store/cluster_series.h"

namespace berth::serve {

// Fills in the cpus used before the series begins, from the load of each VM. Throws a RemoteError.
void backfill(const ClusterSeries& series, Database& records, LoadHistory& history, const Snapshot& snapshot,
              Millis now);

}  // namespace berth::serve
