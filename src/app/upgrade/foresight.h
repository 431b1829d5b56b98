// What a cluster's past says of a campaign's nights: which VMs will end, and when the load is low.
// A history that cannot be had is a warning, and then every VM lasts and the load stays as it is.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "app/live_cluster.h"
#include "decide/upgrade/campaign.h"
#include "predict/load/series.h"

namespace berth {

// From `now`, by the VMs' ids.
std::map<std::string, SurvivalCurve> foresee_lifetimes(const LiveCluster& live, const Snapshot& snapshot,
                                                       Millis now, std::vector<std::string>& warnings);

// The load to come, with the series' latest sample as the snapshot's.
LoadOutlook foresee_load(const Series& series, Millis now, std::vector<std::string>& warnings);
LoadOutlook foresee_load(const LiveCluster& live, const Snapshot& snapshot, Millis now,
                         std::vector<std::string>& warnings);

}  // namespace berth
