// The shares of a host that `even` brings together.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "fleet/fleet.h"

namespace berth {

enum Dimension : std::uint8_t { kAllocatedMemory, kUsedCpu };
inline constexpr std::array kDimensions{kAllocatedMemory, kUsedCpu};

// A spread this close to the tolerance differs from it by rounding alone.
inline constexpr double kShareSlack = 1e-9;

inline std::int64_t host_size(const Fleet& fleet, HostId host, Dimension dimension) {
  const Resources& size = fleet.spec(host).size;
  return dimension == kUsedCpu ? size.cpus : size.memory;
}

inline double host_share(const Fleet& fleet, HostId host, Dimension dimension) {
  const std::int64_t load =
      dimension == kUsedCpu ? fleet.use().least_cpu(host) : fleet.allocated(host).memory;
  return ratio(load, host_size(fleet, host, dimension));
}

// Hosts that are closed, or whose use is unknown, have no part in the spread.
inline bool counts_in(const Fleet& fleet, HostId host, Dimension dimension) {
  return fleet.state(host) == HostState::kOn && (dimension != kUsedCpu || fleet.use().knows_cpu(host));
}

inline double spread(const Fleet& fleet, Dimension dimension) {
  double least = std::numeric_limits<double>::max();
  double most = 0;
  for (const HostId host : fleet.hosts()) {
    if (!counts_in(fleet, host, dimension)) continue;
    least = std::min(least, host_share(fleet, host, dimension));
    most = std::max(most, host_share(fleet, host, dimension));
  }
  return std::max(most - least, 0.0);
}

}  // namespace berth
