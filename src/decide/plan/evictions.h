// Which hosts are worth making room on for a VM, and which VMs to move out of its way.
#pragma once

#include <functional>
#include <vector>

#include "decide/place/placer.h"
#include "decide/plan/draft.h"

namespace berth {

// How much the host lacks for the VM, as a sum of shares of the VM's own size.
double shortfall(const Draft& draft, VmId vm, HostId host);

// Open hosts that could take the VM if they were emptier, the nearest misses first.
std::vector<HostId> hosts_worth_clearing(const Draft& draft, VmId vm, const HostFilter& allowed,
                                         Caution caution);

// First the cheapest VMs that would each clear the way alone. Then, if `several` may go, the most helpful.
std::vector<VmId> vms_in_the_way(Draft& draft, VmId vm, HostId host, Caution caution, bool several,
                                 const std::function<bool(VmId)>& available);

}  // namespace berth
