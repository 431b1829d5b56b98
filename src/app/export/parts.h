// The steps that fill an exported trace. Each needs the ones above it, and adds its own caveats.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/export/stints.h"
#include "formats/trace/trace.h"

namespace berth {

using LoadByVm = std::map<std::string, std::vector<LoadSample>>;

inline Period period_of(const Trace& trace) { return {trace.begin, trace.finish}; }

// The snapshot's hosts keep their ids, and those that have left the cluster follow.
void export_hosts(const Snapshot& snapshot, const Sightings& sightings, Trace& trace);
// One row for each stint, in order, with its placements and rules. All overlap the trace's span.
void export_vms(const Snapshot& snapshot, std::span<const Stint> stints, Trace& trace);
// The trace spans a whole number of steps, and at least two.
void export_load(const LoadByVm& load, std::span<const Stint> stints, Millis step_ms, Trace& trace);

// The usual time between samples. Absent if no VM has two.
std::optional<Millis> sample_step(const LoadByVm& load);

}  // namespace berth
