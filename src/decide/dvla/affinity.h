// How DVLA classes a host, and how well a VM's class suits it.
#pragma once

#include <span>

#include "decide/place/score_table.h"
#include "predict/lifetime/classes.h"

namespace berth {

// The member of `group` nearest to `lifetime_class`, the longer on ties. `group` rises.
int snap_to_group(double lifetime_class, std::span<const int> group);

// 1 for equal classes. A VM that would outlast its host runs up debt, and is marked down further.
double affinity(int vm_class, int host_class, const LifetimeClasses& classes);

// One minus the affinity with the class in the host's label.
ScoreTerm affinity_term(const LifetimeClasses& classes, Score weight);

}  // namespace berth
