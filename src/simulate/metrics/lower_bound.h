#pragma once

#include "simulate/results.h"
#include "simulate/schedule.h"

namespace berth {

// At each moment, the most of: the largest hosts that cover the demand for cpus, those that cover
// the demand for memory, and the VMs too large to share any host with one another.
LowerBound lower_bound_on_hosts(const Schedule& schedule, std::size_t intervals);

}  // namespace berth
