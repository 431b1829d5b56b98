// The VMs of an upgrade replay. They arrive by best fit, end when they truly do, and move when drained.
#pragma once

#include <optional>
#include <queue>
#include <vector>

#include "decide/upgrade/schedule.h"
#include "fleet/history.h"
#include "simulate/upgrade/world.h"

namespace berth {

// A VM's id here is its place in the world's list.
class ReplayGuests {
 public:
  explicit ReplayGuests(const UpgradeWorld& world);

  void advance(Millis now);
  void set_closed(HostId host, bool closed) { hosts_[host].closed = closed; }

  // `ids` gains this class's id for each VM of the snapshot.
  Snapshot snapshot(IdVector<VmId, VmId>& ids) const;
  const History& history() const { return history_; }

  struct Drained {
    std::size_t migrations = 0;
    Millis time_ms = 0;
    bool empty = true;  // Otherwise some VM found no room.
  };
  // Closes the host, makes the visit's moves where they can still be made, and moves whatever else does
  // not end in time. `ids` are those of the snapshot that the visit was planned on.
  Drained drain(const Visit& visit, const IdVector<VmId, VmId>& ids, const UpgradeSettings& settings);

 private:
  struct Host {
    Resources free;
    std::vector<VmId> vms;
    bool closed = false;
  };
  using Exit = std::pair<Millis, VmId>;

  const WorkloadVm& vm(VmId id) const { return world_.vms[id.index()]; }
  void arrive(VmId id);
  bool fits(VmId id, HostId host) const;
  HostId best_fit(VmId id) const;
  void put(VmId id, HostId host);

  const UpgradeWorld& world_;
  IdVector<HostId, Host> hosts_;
  IdVector<VmId, HostId> host_of_;  // Of those that have arrived.
  std::priority_queue<Exit, std::vector<Exit>, std::greater<>> exits_;
  History history_{2, 0};
  Millis now_ = 0;
};

}  // namespace berth
