// The answers about a snapshot, for people and for programs. Each ends with a newline.
// In JSON, things are named by their ids, shares are fractions, times are seconds, and unknown is null.
#pragma once

#include <string>
#include <vector>

#include "decide/explain/findings.h"
#include "decide/plan/settings.h"
#include "fleet/snapshot.h"

namespace berth {

// What was asked, and about which cluster.
struct Inquiry {
  Snapshot snapshot;
  PlanSettings settings;
  std::vector<std::string> warnings;  // About the input. Only JSON includes them.
  bool list_all = false;              // Text cuts long lists short without this.
};

std::string plan_text(const Inquiry& inquiry, const ExplainedPlan& plan);
// Its `created` is the moment that it was planned for, so one dated snapshot gives one document.
std::string plan_json(const Inquiry& inquiry, const ExplainedPlan& plan);

// The same with only the hosts that it touches, and with the names by which people know its VMs.
std::string brief_plan_json(const Inquiry& inquiry, const ExplainedPlan& plan);

std::string placement_text(const Inquiry& inquiry, const HostRanking& ranking);
std::string placement_json(const Inquiry& inquiry, const HostRanking& ranking);

std::string explanation_text(const Inquiry& inquiry, const VmExplanation& explanation);
std::string explanation_json(const Inquiry& inquiry, const VmExplanation& explanation);

// `size_assumed` says that the size is the cluster's commonest, because the user gave none.
std::string capacity_text(const Inquiry& inquiry, const CapacityReport& report, bool size_assumed);
std::string capacity_json(const Inquiry& inquiry, const CapacityReport& report, bool size_assumed);

}  // namespace berth
