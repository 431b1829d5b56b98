// The part of fitting that concerns NUMA cells, hugepages, dedicated cpus and devices.
#pragma once

#include <span>

#include "fleet/misfit.h"
#include "fleet/specs.h"

namespace berth {

// An ordinary VM is affected too, where a host sets cpus or memory aside.
inline bool topology_matters(const VmSpec& vm, const HostSpec& host) {
  if (!vm.holds_room()) return false;
  if (host.topology.hugepages || host.topology.dedicated_cpus) return true;
  if (!vm.needs) return false;
  const VmTopology& needs = vm.needs->topology;
  return needs.numa_cells > 0 || needs.hugepage_kib > 0 || needs.dedicated_cpus || !needs.devices.empty();
}

// `others` are the VMs that hold room on the host.
Misfit topology_misfit(const VmSpec& vm, HostId id, const HostSpec& host,
                       std::span<const VmSpec* const> others);

}  // namespace berth
