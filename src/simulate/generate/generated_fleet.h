// A synthetic trace: like hosts, and a workload that has been running on them for a while.
#pragma once

#include <cstdint>

#include "formats/trace/trace.h"

namespace berth {

struct FleetSettings {
  std::size_t hosts = 200;
  Millis length_ms = 60 * kDay;
  double load = 0.7;  // The mean share of all cpus that is allocated.
  double unmovable_share = 0.4;
  bool drift = true;
  bool standing = true;  // Otherwise the cluster starts empty.
  std::uint64_t seed = 1;
};

Trace generate_fleet(const FleetSettings& settings);

}  // namespace berth
