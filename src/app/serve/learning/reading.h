// What one look says of a cluster's load and power.
#pragma once

#include <optional>

#include "app/serve/cluster_view.h"
#include "store/cluster_series.h"

namespace berth::serve {

// A total is unknown unless it is measured for this share of what it covers. The rest is taken to be alike.
inline constexpr double kLeastMeasuredShare = 0.9;

struct Reading {
  Gauges totals;
  // The share of each host's cpus in use. Absent where the cluster's total is unknown.
  std::optional<IdVector<HostId, double>> host_loads;
};

Reading reading_of(const ClusterView& view);

}  // namespace berth::serve
