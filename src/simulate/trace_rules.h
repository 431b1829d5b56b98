// A trace's rules as a replay reveals them: each VM joins its rules on arrival, so that nothing
// depends on VMs yet to come.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "fleet/rule.h"
#include "simulate/schedule.h"

namespace berth {

class TraceRules {
 public:
  explicit TraceRules(const Schedule& schedule);

  std::span<const Rule> without_members() const { return rules_; }
  std::span<const RuleId> of(VmId vm) const {
    return vm.index() < memberships_.size() ? std::span(memberships_[vm]) : std::span<const RuleId>();
  }

 private:
  std::vector<Rule> rules_;
  IdVector<VmId, std::vector<RuleId>> memberships_;
};

// Nobody approves moves in a replay, so a VM that needs approval is never moved.
inline VmSpec unattended(VmSpec spec) {
  if (spec.automation == Automation::kAdvise) spec.automation = Automation::kForbidden;
  return spec;
}

// For each VM, whether it has tags or rules, and no host could take it even when empty.
IdVector<VmId, bool> barred_vms(const Schedule& schedule);

// What the VMs that start on given hosts break: "the rule web", "db1's need for the tag ssd".
std::vector<std::string> starting_breaches(const Trace& trace);

}  // namespace berth
