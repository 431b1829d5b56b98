// The part of fitting that concerns NUMA cells, hugepages, dedicated cpus and devices.
#pragma once

#include <span>

#include "fleet/misfit.h"
#include "fleet/specs.h"

namespace berth {

// An ordinary VM is affected too, where a host sets cpus or memory aside.
inline bool topology_matters(const VmSpec& vm, const HostSpec& host) {
  return vm.holds_room() && (vm.needs || host.topology.hugepages || host.topology.dedicated_cpus);
}

// `others` are the VMs that hold room on the host.
Misfit topology_misfit(const VmSpec& vm, HostId id, const HostSpec& host,
                       std::span<const VmSpec* const> others);

}  // namespace berth
