#include "decide/dvla/affinity.h"

#include <cmath>

namespace berth {

int snap_to_group(double lifetime_class, std::span<const int> group) {
  int nearest = group.front();
  for (const int member : group) {
    if (std::abs(member - lifetime_class) <= std::abs(nearest - lifetime_class)) nearest = member;
  }
  return nearest;
}

double affinity(int vm_class, int host_class, const LifetimeClasses& classes) {
  const double closeness = 1 - ratio(std::abs(vm_class - host_class), classes.count());
  if (vm_class <= host_class) return closeness;
  return closeness * (classes.is_long_lived(vm_class) ? 0.2 : 0.8);
}

ScoreTerm affinity_term(const LifetimeClasses& classes, Score weight) {
  const auto mismatch = [classes](const Candidate& candidate, const HostGroup& hosts) {
    if (!hosts.occupied) return Score{0};
    return static_cast<Score>((1 - affinity(candidate.lifetime_class, hosts.label, classes)) * kFullCost);
  };
  return {.name = "lifetime affinity", .weight = weight, .least_cost = mismatch};
}

}  // namespace berth
