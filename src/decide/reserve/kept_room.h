// Whether a new VM on a host would leave the room for host failures, quickly enough to ask each time.
#pragma once

#include "fleet/fleet.h"

namespace berth::serve {

// A small cluster is judged by really restarting VMs, and keeps what it could survive when this was
// made. In a large one the roomiest hosts are set aside, by cpus and memory alone.
class KeptRoom {
 public:
  KeptRoom(Fleet& fleet, std::size_t spare_hosts);

  bool is_set_aside(HostId host) const { return set_aside_[host]; }
  // The slow part, which only a small cluster has. The VM is on no host.
  bool survives_with(VmId vm, HostId host) const;

 private:
  void set_aside(std::size_t failures);

  Fleet& fleet_;
  IdVector<HostId, bool> set_aside_;
  std::size_t failures_to_try_ = 0;
};

}  // namespace berth::serve
