#pragma once

#include "store/sightings.h"

namespace berth {

// The watches and the VMs' sightings, as if the records began at `since`, or as much later as keeps the
// ended rows within `most_ended`. It holds up no writer.
Sightings recent_vm_sightings(Database& records, const std::string& cluster, Millis since,
                              std::int64_t most_ended);

}  // namespace berth
