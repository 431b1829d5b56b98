#include "fleet/specs.h"

#include <algorithm>
#include <cmath>

namespace berth {

Resources HostSpec::allocatable() const {
  // Dedicated cpus and hugepages cannot be overcommitted.
  const Resources exclusive = topology.exclusive();
  const Resources shared = size - exclusive - Resources{.memory = reserved_memory};
  return exclusive +
         Resources{.cpus = std::llround(static_cast<double>(shared.cpus) * cpu_overcommit),
                   .memory = std::llround(static_cast<double>(shared.memory) * memory_overcommit)};
}

double HostSpec::watts_at(double load) const {
  const double position = std::clamp(load, 0.0, 1.0) * static_cast<double>(watts.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const std::size_t above = std::min(below + 1, watts.size() - 1);
  return std::lerp(watts[below], watts[above], position - static_cast<double>(below));
}

const VmProfile& VmSpec::profile() const {
  static const VmProfile unknown;
  return given_profile ? *given_profile : unknown;
}

}  // namespace berth
