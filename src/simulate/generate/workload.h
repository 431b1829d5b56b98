// A synthetic stream of VM requests with DVLA's published shares: VMs that live under a day make
// 96% of requests and under 2% of core-hours, and those over a month 2.5% and 93%.
#pragma once

#include <cstdint>
#include <vector>

#include "base/units.h"
#include "fleet/resources.h"

namespace berth {

struct WorkloadSettings {
  double mean_cpus = 0;  // The demand to aim for.
  Millis length_ms = 0;
  double unmovable_share = 0.4;
  bool drift = true;
  std::uint64_t seed = 1;
};

struct WorkloadVm {
  Millis start = 0;  // Negative for one that is already running at time 0.
  Millis end = 0;    // Its true end, which may lie past the stream's.
  Resources size;
  std::uint32_t tenant = 0;
  std::uint32_t image = 0;
  bool migratable = true;
};

// Every VM that runs at some time from `from` to `length_ms`, in order of start.
std::vector<WorkloadVm> generate_workload(const WorkloadSettings& settings, Millis from);

}  // namespace berth
