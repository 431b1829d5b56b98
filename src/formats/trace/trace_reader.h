#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/trace/trace.h"

namespace berth {

// Reads hosts.csv, vms.csv and any other files of a trace from a folder; see docs/traces.md.
// Throws InputError. Adds a line to `warnings` for each thing that is odd but usable.
// Either every host of the result has `watts` or none has. VMs need not be in time order.
Trace read_trace(const std::filesystem::path& dir, std::vector<std::string>& warnings);

}  // namespace berth
