// A replay's fleet as the upgrade scheduler takes it: a snapshot, in which nothing is in flight.
#pragma once

#include "fleet/fleet.h"
#include "fleet/snapshot.h"

namespace berth {

struct FleetView {
  // A VM on its way appears on both hosts and cannot migrate, so neither host is visited meanwhile.
  Snapshot snapshot;
  IdVector<VmId, VmId> fleet_ids;  // For each VM of the snapshot. None for the room held on a target.
  std::size_t switching = 0;       // Hosts that are booting or shutting down.
  bool settled = true;             // No VM is on its way, and no host is switching.
};

FleetView view_of(const Fleet& fleet);

}  // namespace berth
