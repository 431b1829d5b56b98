// A trace's record of what the fleet really did, as changes in time order. Where the record is silent,
// a VM or host stays as it was last known, or before that as it was first known.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "simulate/results.h"
#include "simulate/schedule.h"

namespace berth {

struct RecordedChange {
  enum class Type : std::uint8_t { kVmIsOn, kVmEnds, kHostIsOn, kHostIsDown };

  Millis time = 0;
  Type type = Type::kVmIsOn;
  VmId vm;
  HostId host;
};

// A VM whose host is never known has none. Those of one VM or host are in the order in which they happen.
std::vector<RecordedChange> recorded_changes(const Schedule& schedule);

RecordCoverage record_coverage(const Schedule& schedule);

}  // namespace berth
