// Pays down placement debt: frees stranded hosts of their long-lived VMs, so that they can empty.
#pragma once

#include "decide/rebalance/evacuation.h"

namespace berth {

// A host is stranded when it has long-lived VMs and they hold under half of its cpus.
inline bool is_stranded(MilliCpus long_lived_cpus, MilliCpus capacity) {
  return long_lived_cpus > 0 && 2 * long_lived_cpus < capacity;
}

// VMs expected to run past `horizon` are long-lived. They go only to hosts that already have some,
// and only if all of a host's can go, so that every move belongs to a net gain of one host.
Plan rectify(Fleet& fleet, const IdVector<VmId, Millis>& expected_exits, Millis horizon,
             std::size_t max_moves, const TargetChooser& choose);

}  // namespace berth
