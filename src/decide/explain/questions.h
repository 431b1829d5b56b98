// What an operator can ask about a snapshot. None of these changes it.
#pragma once

#include <string>

#include "decide/explain/findings.h"
#include "decide/plan/settings.h"
#include "fleet/snapshot.h"

namespace berth {

// Plans, has the checker verify the plan, and explains it.
ExplainedPlan plan_cluster(const Snapshot& snapshot, const PlanSettings& settings);

// A VM that does not exist yet.
struct NewVm {
  VmSpec spec;
  std::string tenant;              // Its VMs are spread over hosts where there is a choice.
  std::vector<std::size_t> rules;  // Indexes into the snapshot's rules that it would join.
};

// `count` is how many hosts to list.
HostRanking place_vm(Snapshot snapshot, const NewVm& vm, const PlanSettings& settings, std::size_t count);

VmExplanation explain_vm(const Snapshot& snapshot, VmId vm, const PlanSettings& settings, std::size_t count);

// The VM must need some cpus or memory.
CapacityReport cluster_capacity(const Snapshot& snapshot, const VmSpec& vm, const PlanSettings& settings);

}  // namespace berth
