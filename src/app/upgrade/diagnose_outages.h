// Whether the platform would let Berth stop, start and cold-move the VMs that have a maintenance setting.
#pragma once

#include <vector>

#include "config/config.h"

namespace berth {

// It changes nothing. Throws an InputError for a bad [upgrade] table.
void diagnose_outages(const Config& config, const Cluster& cluster, const Snapshot& snapshot,
                      std::vector<Diagnosis>& findings);

}  // namespace berth
